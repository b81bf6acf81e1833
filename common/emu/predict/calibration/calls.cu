// The card's limits, and what launches, copies and allocations cost.
#include "measure.cuh"

#include <string.h>
#include <unistd.h>

enum { REPEATS = 100, LARGE_BYTES = 128 * MIB };

__global__ void nothing(void)
{
}

// By the host's clock, with the device idle before and after.
template <typename Work> static double host_us(Work work)
{
    return median_of([&] {
        CHECK(cudaDeviceSynchronize());
        const double began = now_us();
        work();
        return now_us() - began;
    });
}

template <typename Work> static double each_queued_us(Work work)
{
    return device_us([&] {
               for (int i = 0; i < REPEATS; i++)
                   work();
           }) /
           REPEATS;
}

static void report_limits(void)
{
    cudaDeviceProp card;
    CHECK(cudaGetDeviceProperties(&card, 0));
    printf("name %s\n", card.name);
    printf("architecture %d\n", 10 * card.major + card.minor);
    printf("multiprocessors %d\n", card.multiProcessorCount);
    printf("sm_threads %d\n", card.maxThreadsPerMultiProcessor);
    printf("sm_blocks %d\n", card.maxBlocksPerMultiProcessor);
    printf("sm_registers %d\n", card.regsPerMultiprocessor);
    printf("sm_shared_bytes %zu\n", card.sharedMemPerMultiprocessor);
    printf("reserved_shared_bytes %zu\n", card.reservedSharedMemPerBlock);
    printf("l2_bytes %d\n", card.l2CacheSize);
}

static void measure_launches(void)
{
    enum { BLOCKS_PER_SM = 1024 };
    const int blocks = BLOCKS_PER_SM * attribute(cudaDevAttrMultiProcessorCount);
    const int most_shared = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    CHECK(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared));
    report("block_us", device_us([=] { nothing<<<blocks, 32>>>(); }) / blocks);
    const double small = device_us([=] { nothing<<<blocks, 32, most_shared>>>(); });
    const double large = device_us([=] { nothing<<<blocks, 1024, most_shared>>>(); });
    report("block_turn_us", small / BLOCKS_PER_SM);
    report("warp_start_us", large > small ? (large - small) / BLOCKS_PER_SM / 31 : 1e-9);
    report("launch_us", each_queued_us([] { nothing<<<1, 32>>>(); }));
    report("events_us", device_us([] {}));
    report("launch_call_us", host_us([] {
                                 for (int i = 0; i < REPEATS; i++)
                                     nothing<<<1, 32>>>();
                             }) / REPEATS);
    report("idle_wait_us", host_us([] { CHECK(cudaDeviceSynchronize()); }));
    report("round_trip_us", host_us([] {
               nothing<<<1, 32>>>();
               CHECK(cudaDeviceSynchronize());
           }));
}

static double copy_us(void *to, const void *from, size_t bytes)
{
    return host_us([=] {
        CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
        CHECK(cudaDeviceSynchronize());
    });
}

static void measure_copies(void)
{
    char *d_data = (char *)zeroed(LARGE_BYTES), *pageable = (char *)malloc(LARGE_BYTES), *pinned;
    CHECK(pageable ? cudaMallocHost(&pinned, LARGE_BYTES) : cudaErrorMemoryAllocation);
    memset(pageable, 1, LARGE_BYTES);
    report("small_upload_us", copy_us(d_data, pageable, 4));
    report("small_download_us", copy_us(pageable, d_data, 4));
    report("pinned_upload_bytes", LARGE_BYTES / copy_us(d_data, pinned, LARGE_BYTES));
    report("pinned_download_bytes", LARGE_BYTES / copy_us(pinned, d_data, LARGE_BYTES));
    report("pageable_upload_bytes", LARGE_BYTES / copy_us(d_data, pageable, LARGE_BYTES));
    report("pageable_download_bytes", LARGE_BYTES / copy_us(pageable, d_data, LARGE_BYTES));
    report("small_fill_us", each_queued_us([=] { CHECK(cudaMemsetAsync(d_data, 0, 4)); }));
    CHECK(cudaFreeHost(pinned));
    CHECK(cudaFree(d_data));
    free(pageable);
}

// The grader times a call after it has made the input, which leaves the driver idle and its code
// and tables out of the host's caches.
template <typename Work> static double after_pause_us(Work work)
{
    enum { SWEPT_BYTES = 64 * MIB, PAUSE_US = 10000 };
    static char *volatile swept = (char *)malloc(SWEPT_BYTES);
    CHECK(swept ? cudaSuccess : cudaErrorMemoryAllocation);
    return median_of([&] {
        memset(swept, 1, SWEPT_BYTES);
        usleep(PAUSE_US);
        CHECK(cudaDeviceSynchronize());
        const double began = now_us();
        work();
        CHECK(cudaDeviceSynchronize());
        return now_us() - began;
    });
}

__global__ void touch(char *memory, size_t bytes)
{
    for (size_t at = 4096 * (size_t)threadIdx.x; at < bytes; at += 4096 * blockDim.x)
        memory[at] = 1;
}

static double after_launch_us;

// Allocated, used and freed, as by a call that keeps nothing.
static double allocation_us(size_t bytes)
{
    return after_pause_us([=] {
               char *d_memory;
               CHECK(cudaMalloc(&d_memory, bytes));
               touch<<<1, 1024>>>(d_memory, bytes < 4 * MIB ? bytes : 4 * MIB);
               CHECK(cudaFree(d_memory));
           }) -
           after_launch_us;
}

static double pinning_us(size_t bytes)
{
    return after_pause_us([=] {
        void *memory;
        CHECK(cudaMallocHost(&memory, bytes));
        CHECK(cudaFreeHost(memory));
    });
}

// It goes to the device, to the host and back.
static double managed_us(size_t bytes)
{
    return after_pause_us([=] {
        char *memory;
        CHECK(cudaMallocManaged(&memory, bytes));
        touch<<<1, 1024>>>(memory, bytes);
        CHECK(cudaDeviceSynchronize());
        for (size_t at = 0; at < bytes; at += 4096)
            memory[at]++;
        touch<<<1, 1024>>>(memory, bytes);
        CHECK(cudaFree(memory));
    });
}

static void measure_allocations(void)
{
    after_launch_us = after_pause_us([] { nothing<<<1, 32>>>(); });
    report("first_round_trip_us", after_launch_us);
    report("allocation_us", allocation_us(4 * MIB));
    report("large_allocation_us", allocation_us(256 * MIB));
    report("pinning_us", pinning_us(256));
    report("large_pinning_us", pinning_us(64 * MIB));
    report("managed_us", managed_us(256));
    report("large_managed_us", managed_us(4 * MIB));
    zeroed(256); // Small allocations share a page, which this one keeps.
    report("small_allocation_us", host_us([] {
               void *d_memory;
               CHECK(cudaMalloc(&d_memory, 256));
               CHECK(cudaFree(d_memory));
           }));
}

int main(void)
{
    report_limits();
    measure_launches();
    measure_copies();
    measure_allocations();
    return EXIT_SUCCESS;
}
