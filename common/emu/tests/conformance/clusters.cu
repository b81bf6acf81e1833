// Needs sm_90.
//
// Clusters: where their blocks lie, what they can do to each other's shared memory, and which
// launches a card takes. Then the rest that is new in 9.0, and how many blocks one of its
// multiprocessors holds.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <initializer_list>

#include "../modern/ptx.cuh"
#include "conformance.cuh"

namespace cg = cooperative_groups;

enum { THREADS = 64, PLACES = 12, BOX_WORDS = 4 * THREADS };

typedef void Kernel(int *);

#define CLUSTER cg::this_cluster()
#define OUT(per_thread) (out + cg::this_grid().thread_rank() * (per_thread))

__device__ __align__(128) unsigned input[8 * BOX_WORDS];

__global__ void fill_input(void)
{
    input[blockIdx.x * blockDim.x + threadIdx.x] = scrambled(blockIdx.x * blockDim.x + threadIdx.x);
}

static __device__ int packed(dim3 size)
{
    return size.x + 100 * size.y + 10000 * size.z;
}

__global__ void places(int *out)
{
    __shared__ int cell;
    const unsigned next = (CLUSTER.block_rank() + 1) % CLUSTER.num_blocks();
    int *volatile theirs = CLUSTER.map_shared_rank(&cell, next);
    const int values[PLACES] = {
        packed(CLUSTER.block_index()),
        packed(CLUSTER.dim_blocks()),
        packed(__clusterIdx()),
        packed(__clusterGridDimInClusters()),
        (int)CLUSTER.block_rank(),
        (int)CLUSTER.num_blocks(),
        (int)__clusterDimIsSpecified(),
        (int)CLUSTER.query_shared_rank(theirs),
        (int)CLUSTER.query_shared_rank(&cell),
        (int)__isShared(theirs),
        (int)__isClusterShared(theirs),
        CLUSTER.map_shared_rank(theirs, CLUSTER.block_rank()) == &cell,
    };
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    for (int i = 0; i < PLACES; i++)
        out[(block * THREADS + threadIdx.x) * PLACES + i] = values[i];
}

__global__ void loads_and_stores(int *out)
{
    __shared__ int4 quads[THREADS];
    extern __shared__ unsigned char bytes[];
    const unsigned random = scrambled(cg::this_grid().thread_rank()), blocks = CLUSTER.num_blocks();
    quads[threadIdx.x] = make_int4(random, random >> 3, random >> 6, random >> 9);
    CLUSTER.sync();
    const int4 quad = CLUSTER.map_shared_rank(quads, random % blocks)[random / 16 % THREADS];
    CLUSTER.map_shared_rank(bytes, (CLUSTER.block_rank() + threadIdx.x) % blocks)[threadIdx.x] =
        random;
    CLUSTER.sync();
    *OUT(1) = (quad.x ^ quad.y ^ quad.z ^ quad.w) + bytes[threadIdx.x];
}

__global__ void atomics(int *out)
{
    __shared__ unsigned bins[3][THREADS];
    __shared__ float sums[THREADS];
    const unsigned random = scrambled(cg::this_grid().thread_rank());
    const unsigned rank = random % CLUSTER.num_blocks(), bin = random / 16 % 8;
    sums[threadIdx.x] = bins[0][threadIdx.x] = bins[1][threadIdx.x] = bins[2][threadIdx.x] = 0;
    CLUSTER.sync();
    atomicAdd(CLUSTER.map_shared_rank(&bins[0][bin], rank), random);
    atomicMax(CLUSTER.map_shared_rank(&bins[1][bin], rank), random);
    atomicXor(CLUSTER.map_shared_rank(&bins[2][bin], rank), random);
    atomicAdd(CLUSTER.map_shared_rank(&sums[bin], rank), (float)(random % 100));
    CLUSTER.sync();
    for (int i = 0; i < 3; i++)
        OUT(4)[i] = bins[i][threadIdx.x];
    OUT(4)[3] = sums[threadIdx.x];
}

// Threads that have exited are not waited for.
__global__ void after_exits(int *out)
{
    __shared__ int cells[THREADS];
    if (threadIdx.x >= 32)
        return;
    cells[threadIdx.x] = scrambled(blockIdx.x + threadIdx.x);
    CLUSTER.sync();
    *OUT(1) = CLUSTER.map_shared_rank(cells, 0)[31 - threadIdx.x];
    CLUSTER.sync();
}

static __device__ void prepare(uint64_t *barrier, unsigned arrivals, unsigned bytes)
{
    if (threadIdx.x == 0) {
        barrier_init(barrier, arrivals + 1);
        barrier_expect(barrier, bytes);
    }
    FENCE_FOR_ASYNC();
    CLUSTER.sync();
}

// Each block sends its next one a bulk copy, a word from each thread, a sum, and arrivals.
__global__ void messages(int *out)
{
    __shared__ __align__(16) unsigned sent[THREADS], copied[THREADS], words[THREADS], sum;
    __shared__ uint64_t barrier;
    const unsigned next = (CLUSTER.block_rank() + 1) % CLUSTER.num_blocks();
    const unsigned random = sent[threadIdx.x] = scrambled(cg::this_grid().thread_rank());
    if (threadIdx.x == 0)
        sum = 5;
    prepare(&barrier, THREADS, 3 * sizeof sent);
    if (threadIdx.x == 0)
        SEND_BULK(copied, sent, sizeof sent, &barrier, next);
    SEND_WORD(&words[THREADS - 1 - threadIdx.x], random / 3, &barrier, next);
    asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 "
                 "[%0], %1, [%2];" ::"r"(address_in(&sum, next)),
                 "r"(random), "r"(address_in(&barrier, next))
                 : "memory");
    ARRIVE_IN(&barrier, next);
    barrier_wait(&barrier, 0);
    OUT(3)[0] = copied[threadIdx.x];
    OUT(3)[1] = words[threadIdx.x];
    OUT(3)[2] = sum;
    CLUSTER.sync();
}

// In clusters of four: rank 0 sends a tile to ranks 0, 1 and 3, and rank 3 a row to 1 and 2.
__global__ void multicasts(int *out, const __grid_constant__ CUtensorMap map)
{
    __shared__ __align__(1024) unsigned box[BOX_WORDS], row[THREADS];
    __shared__ uint64_t barrier;
    const unsigned rank = CLUSTER.block_rank();
    const bool gets_box = 0xb >> rank & 1, gets_row = 0x6 >> rank & 1;
    prepare(&barrier, 0, gets_box * sizeof box + gets_row * sizeof row);
    if (threadIdx.x == 0 && rank == 0)
        asm volatile(
            "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
            ".multicast::cluster [%0], [%1, {8, %2}], [%3], %4;" ::"r"(shared_address(box)),
            "l"(&map), "r"(7 * blockIdx.x), "r"(shared_address(&barrier)), "h"((short)0xb)
            : "memory");
    if (threadIdx.x == 0 && rank == 3)
        MULTICAST(row, input + 4 * blockIdx.x, sizeof row, &barrier, 0x6);
    barrier_wait(&barrier, 0);
    for (int i = 0; i < 4; i++)
        OUT(5)[i] = gets_box ? box[4 * threadIdx.x + i] : 0;
    OUT(5)[4] = gets_row ? row[threadIdx.x] : 0;
    CLUSTER.sync();
}

// From 8.0 on, tiles of several warps keep their scratch in memory that the system reserves.
__global__ void wide_tiles(int *out)
{
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    const int own = scrambled(threadIdx.x) % 1000;
    OUT(3)[0] = cg::reduce(tile, own, cg::plus<int>());
    OUT(3)[1] = tile.shfl(own, 40);
    tile.sync();
    OUT(3)[2] = tile.any(own < 10);
}

__global__ void vector_atomics(int *out)
{
    float4 *own = (float4 *)OUT(8);
    const float x = scrambled(threadIdx.x) / 7.0f;
    atomicAdd(own, make_float4(x, 1, -x, 1e-40f));
    own[1] = atomicAdd(own, make_float4(0.1f, x, 3, 1e-40f));
    atomicAdd((float2 *)own + 1, make_float2(x / 3, 2));
}

__global__ void plain(int *)
{
}
__global__ void __cluster_dims__(2, 2, 1) declared(int *)
{
}
__global__ void __launch_bounds__(THREADS, 1, 4) bounded(int *)
{
}
__global__ void set_later(int *)
{
}

__global__ void with_static_memory(int *out)
{
    __shared__ int cells[1025];
    cells[threadIdx.x] = 1;
    __syncthreads();
    *out = cells[*out];
}

// With clusters of no blocks, it has no attribute.
struct Launch {
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    cudaLaunchConfig_t config;

    Launch(dim3 grid, dim3 cluster) : config{grid, THREADS, THREADS, 0, &attribute, cluster.x > 0}
    {
        attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    }
};

template <class... More>
static void run(const char *name, void (*kernel)(int *, More...), dim3 grid, dim3 cluster,
                int per_thread, More... more)
{
    DeviceArray<int> out(grid.x * grid.y * grid.z * THREADS * per_thread);
    const Launch launch(grid, cluster);
    MUST(cudaLaunchKernelEx(&launch.config, kernel, out.data, more...));
    out.print(name);
}

static void run_multicasts(void)
{
    const cuuint64_t sizes[] = {64, 32}, strides[] = {256};
    const cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    void *d_input;
    CUtensorMap map;
    MUST(cudaGetSymbolAddress(&d_input, input));
    if (!tensor_map_encoder()(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, d_input, sizes, strides, box,
                              steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                              CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        run("multicasts", multicasts, 8, 4, 5, map);
}

static const char *outcome(cudaError_t status)
{
    (void)cudaGetLastError();
    return cudaGetErrorName(status);
}

// How many clusters fit depends on the card, but not whether any does.
static void try_launch(const char *name, Kernel *kernel, dim3 grid, dim3 cluster)
{
    const Launch launch(grid, cluster);
    int clusters = -1, size = -1;
    printf("%s, grid %u x %u, cluster %u x %u: ", name, grid.x, grid.y, cluster.x, cluster.y);
    printf("%s; ", outcome(cudaLaunchKernelEx(&launch.config, kernel, (int *)NULL)));
    printf("%s ", outcome(cudaOccupancyMaxActiveClusters(&clusters, kernel, &launch.config)));
    printf("%d; ", clusters > 0);
    printf("%s ", outcome(cudaOccupancyMaxPotentialClusterSize(&size, kernel, &launch.config)));
    printf("%d\n", size);
}

static void set(const char *name, Kernel *kernel, cudaFuncAttribute attribute, int value)
{
    printf("%s, attribute %d to %d: ", name, attribute, value);
    printf("%s; ", outcome(cudaFuncSetAttribute(kernel, attribute, value)));
    cudaFuncAttributes now;
    MUST(cudaFuncGetAttributes(&now, kernel));
    printf("%d, %d x %d x %d, %d\n", now.clusterDimMustBeSet, now.requiredClusterWidth,
           now.requiredClusterHeight, now.requiredClusterDepth, now.nonPortableClusterSizeAllowed);
}

static void try_launches(void)
{
    for (unsigned blocks : {0, 1, 3, 5, 8, 9, 16})
        try_launch("plain", plain, 144, blocks);
    set("plain", plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    for (unsigned blocks : {9, 16, 18})
        try_launch("plain", plain, 144, blocks);
    for (dim3 cluster : {dim3(0), dim3(2, 2), dim3(4, 1), dim3(1, 1)})
        try_launch("declared", declared, dim3(4, 2), cluster);
    try_launch("declared", declared, dim3(4, 3), 0);
    set("declared", declared, cudaFuncAttributeRequiredClusterWidth, 2);
    set("declared", declared, cudaFuncAttributeRequiredClusterWidth, 4);
    for (unsigned blocks : {4, 8})
        try_launch("bounded", bounded, 8, blocks);
    set("set later", set_later, cudaFuncAttributeRequiredClusterWidth, 4);
    try_launch("set later", set_later, 8, 0);
    set("set later", set_later, cudaFuncAttributeRequiredClusterHeight, 1);
    set("set later", set_later, cudaFuncAttributeRequiredClusterDepth, 1);
    for (unsigned blocks : {0, 4, 2})
        try_launch("set later", set_later, 8, blocks);
}

// Both kernels have too few registers for those to matter.
static void print_occupancy(const char *name, Kernel *kernel, int most_bytes, int carveout)
{
    enum { SIZES = 1900 };
    static int blocks[4 * SIZES];
    MUST(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes));
    MUST(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
    for (int i = 0; i < 4 * SIZES; i++)
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[i], kernel, 1 + i / SIZES * 333,
                                                           i % SIZES * 123));
    print_digest(name, blocks, 4 * SIZES);
}

int main(int argc, char **)
{
    verbose = argc > 1;
    fill_input<<<8, BOX_WORDS>>>();
    run("places, no cluster", places, dim3(3, 2), 0, PLACES);
    run("places, one block", places, dim3(3, 2), 1, PLACES);
    run("places, 2 x 2 x 2", places, dim3(4, 6, 4), dim3(2, 2, 2), PLACES);
    run("places, 1 x 3", places, dim3(2, 6), dim3(1, 3), PLACES);
    run("loads and stores", loads_and_stores, 16, 8, 1);
    run("atomics", atomics, 9, 3, 4);
    run("after exits", after_exits, 4, 2, 1);
    run("messages", messages, 8, 4, 3);
    run_multicasts();
    run_and_print("wide tiles", wide_tiles, 2, 4 * THREADS, 3);
    run_and_print("vector atomics", vector_atomics, 1, THREADS, 8);
    try_launches();
    print_occupancy("occupancy", plain, 227 << 10, -1);
    print_occupancy("occupancy, static memory", with_static_memory, 200 << 10, -1);
    print_occupancy("occupancy, no carveout", plain, 227 << 10, 0);
    print_occupancy("occupancy, a third carved out", plain, 227 << 10, 33);
}
