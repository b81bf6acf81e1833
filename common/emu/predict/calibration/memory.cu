// The caches and DRAM: their latencies, their usable sizes, and their rates for dense requests,
// scattered ones and atomics.
#include "measure.cuh"

enum { LINE_BYTES = 128, THREADS = 256, BATCH = 4 };
static const size_t FAR_BYTES = (size_t)1024 * MIB; // Many times any L2.

static char *d_far;
static unsigned *d_sink;
static int multiprocessors;
static double clock_mhz;

// ---- Latency: one thread follows a chain through lines, of which there are an odd number.

__global__ void link_lines(unsigned *words, unsigned lines, unsigned step)
{
    for (unsigned line = threadIdx.x; line < lines; line += blockDim.x)
        words[(size_t)line * LINE_BYTES / 4] = (line + step) % lines * (LINE_BYTES / 4);
}

enum Path { THROUGH_L1, PAST_L1, BY_ATOMIC };

template <Path PATH> __global__ void chase(unsigned *words, int warm_hops, int hops, unsigned *sink)
{
    unsigned at = 0;
    long long began = 0;
    for (int count = warm_hops, pass = 0; pass < 2; count = hops, pass++) {
        began = clock64();
#pragma unroll 16
        for (int hop = 0; hop < count; hop++)
            at = PATH == THROUGH_L1 ? __ldca(words + at)
                 : PATH == PAST_L1  ? __ldcg(words + at)
                                    : atomicOr(words + at, warm_hops >> 30);
        *sink = at;
    }
    stop_clock(began);
}

template <Path PATH> static double latency(size_t bytes, bool cold)
{
    enum { HOPS = 2048, STEP = 16 };
    const unsigned lines = bytes / LINE_BYTES | 1;
    link_lines<<<1, 1024>>>((unsigned *)d_far, lines, STEP);
    return cycles_of([=] {
               if (cold)
                   CHECK(cudaMemset(d_far + FAR_BYTES / 2, 0, FAR_BYTES / 2));
               chase<PATH><<<1, 1>>>((unsigned *)d_far, cold ? 0 : lines, HOPS, d_sink);
           }) /
           HOPS;
}

static void measure_latencies(void)
{
    CHECK(cudaFuncSetAttribute(chase<THROUGH_L1>, cudaFuncAttributePreferredSharedMemoryCarveout,
                               cudaSharedmemCarveoutMaxL1));
    const double l1 = latency<THROUGH_L1>(8 << 10, false), l2 = latency<PAST_L1>(MIB / 2, false);
    report("l1_latency", l1);
    report("l2_latency", l2);
    report("dram_latency", latency<PAST_L1>(8 * MIB, true));
    report("atomic_latency", latency<BY_ATOMIC>(MIB / 2, false));
    size_t bytes = 16 << 10;
    while (bytes < MIB && latency<THROUGH_L1>(bytes + (8 << 10), false) < (l1 + l2) / 2)
        bytes += 8 << 10;
    report("l1_bytes", bytes);
}

// ---- Dense traffic: 16 bytes to a lane, round and round a buffer.

enum Traffic { READS, WRITES, COPIES };

template <Traffic TRAFFIC>
__global__ void stream(uint4 *data, unsigned tiles, int laps, unsigned *sink)
{
    const size_t tile = BATCH * blockDim.x;
    unsigned sum = 0;
    for (int lap = 0; lap < laps; lap++) {
        uint4 *first = data + (blockIdx.x + lap) % tiles * tile + threadIdx.x;
        const unsigned noise = scrambled(blockIdx.x * blockDim.x + threadIdx.x);
        uint4 held[BATCH];
        for (int i = 0; i < BATCH; i++)
            held[i] = TRAFFIC == WRITES ? make_uint4(noise, noise * 3, noise * 5, noise * 7)
                                        : __ldcg(first + i * blockDim.x);
        for (int i = 0; i < BATCH; i++) {
            sum += held[i].x ^ held[i].y ^ held[i].z ^ held[i].w;
            if (TRAFFIC != READS)
                first[(TRAFFIC == COPIES ? tiles * tile : 0) + i * blockDim.x] = held[i];
        }
    }
    if (sum == 0xDEADBEEF)
        *sink = sum;
}

enum { TILE_BYTES = 16 * BATCH * THREADS };

// Bytes a microsecond, with one block for each tile that is moved.
template <Traffic TRAFFIC> static double bandwidth(size_t bytes, size_t moved_bytes)
{
    const unsigned tiles = bytes / TILE_BYTES, blocks = moved_bytes / TILE_BYTES;
    const double us =
        device_us([=] { stream<TRAFFIC><<<blocks, THREADS>>>((uint4 *)d_far, tiles, 1, d_sink); });
    return (TRAFFIC == COPIES ? 2.0 : 1.0) * (double)moved_bytes / us;
}

// The size at which half of the accesses go on to DRAM.
static double usable_l2(double near, double far)
{
    const size_t step = attribute(cudaDevAttrL2CacheSize) / 32 / TILE_BYTES * TILE_BYTES;
    size_t bytes = 8 * step;
    while (bytes < 32 * step && 2 / bandwidth<READS>(bytes, FAR_BYTES) < 1 / near + 1 / far)
        bytes += step;
    return (double)bytes;
}

template <Traffic TRAFFIC> static double port_bytes(void)
{
    enum { LAPS = 512, TILES = 8 };
    const double us =
        device_us([] { stream<TRAFFIC><<<1, 4 * THREADS>>>((uint4 *)d_far, TILES, LAPS, d_sink); });
    return 4.0 * LAPS * TILE_BYTES / (us * clock_mhz);
}

static void measure_dense(void)
{
    const size_t near_bytes = attribute(cudaDevAttrL2CacheSize) / 8;
    const double dram_write = bandwidth<WRITES>(FAR_BYTES, FAR_BYTES); // Zeros would move faster.
    const double dram_read = bandwidth<READS>(FAR_BYTES, FAR_BYTES);
    const double l2_read = bandwidth<READS>(near_bytes, FAR_BYTES);
    report("dram_read_bytes", dram_read);
    report("dram_write_bytes", dram_write);
    report("dram_copy_bytes", bandwidth<COPIES>(FAR_BYTES / 2, FAR_BYTES / 2));
    report("l2_read_bytes", l2_read);
    report("l2_write_bytes", bandwidth<WRITES>(near_bytes, FAR_BYTES));
    report("l2_usable_bytes", usable_l2(l2_read, dram_read));
    report("port_read_bytes", port_bytes<READS>());
    report("port_write_bytes", port_bytes<WRITES>());
}

// ---- Scattered traffic: a word to a lane, at random within `mask`.

enum Touch { CACHED_LOAD, LOAD, STORE, ADD, ADD_FLOAT };
enum { TOUCHES = 32 };

// Lanes within `together` of each other take neighbouring words.
template <Touch TOUCH>
__global__ void scatter(unsigned *words, unsigned mask, unsigned together, unsigned *sink)
{
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned sum = 0;
#pragma unroll 8
    for (unsigned i = 0; i < TOUCHES; i++) {
        const unsigned place = scrambled((thread & ~(together - 1)) * TOUCHES + i);
        unsigned *word = words + (((place & ~(together - 1)) | (thread & (together - 1))) & mask);
        if (TOUCH == CACHED_LOAD || TOUCH == LOAD)
            sum += TOUCH == LOAD ? __ldcg(word) : __ldca(word);
        else if (TOUCH == STORE)
            *word = place;
        else if (TOUCH == ADD)
            atomicAdd(word, thread);
        else
            atomicAdd((float *)word, 1.0f);
    }
    if (sum == 0xDEADBEEF)
        *sink = sum;
}

// Lanes a microsecond.
template <Touch TOUCH>
static double lanes_per_us(size_t bytes, unsigned together = 1, size_t offset = 0)
{
    const int blocks = multiprocessors * (bytes <= 1024 ? 1 : 64);
    const double us = device_us([=] {
        scatter<TOUCH>
            <<<blocks, THREADS>>>((unsigned *)(d_far + offset), bytes / 4 - 1, together, d_sink);
    });
    return (double)blocks * THREADS * TOUCHES / us;
}

// Each lane of a request reads its own line of L1, in the same bank as the others.
__global__ void walk_lines(const unsigned *words, int laps, int zero, unsigned *sink)
{
    unsigned sum = 0;
    const long long began = clock64();
    __syncthreads(); // No warp starts before all have read the clock.
    for (int lap = 0; lap < laps; lap++)
#pragma unroll
        for (int i = 0; i < 8; i++)
            sum += __ldca(words + threadIdx.x % 32 * 32 + (lap & zero) + i);
    stop_clock(began);
    *sink = sum;
}

// Neighbouring lines often fall to one slice of L2, by a hash of where they lie.
static double lines_per_slice(void)
{
    enum { LINES = 8, PLACES = 16 };
    double slowness = 0;
    for (size_t place = 0; place < PLACES; place++)
        slowness += 1 / lanes_per_us<ADD>(LINES * LINE_BYTES, 32, place * 33 * 512);
    return LINES * lanes_per_us<ADD>(LINE_BYTES, 32) * slowness / PLACES;
}

static void measure_scattered(void)
{
    size_t near_bytes = MIB / 4;
    while (16 * near_bytes <= (size_t)attribute(cudaDevAttrL2CacheSize))
        near_bytes *= 2;
    report("l1_conflict_interval", cycles_of([] {
                                       walk_lines<<<1, 1024>>>((unsigned *)d_far, 64, 0, d_sink);
                                   }) / (1024 * 64 * 8));
    report("l1_line_interval", multiprocessors * clock_mhz / lanes_per_us<CACHED_LOAD>(32 << 10));
    report("l2_scattered_reads", lanes_per_us<LOAD>(near_bytes));
    report("l2_scattered_writes", lanes_per_us<STORE>(near_bytes));
    report("dram_scattered_reads", lanes_per_us<LOAD>(FAR_BYTES));
    report("dram_scattered_writes", lanes_per_us<STORE>(FAR_BYTES, 8) / 8);
    report("atomic_passes", lanes_per_us<ADD>(near_bytes));
    report("atomic_float_passes", lanes_per_us<ADD_FLOAT>(4));
    report("atomic_line_passes", lanes_per_us<ADD>(LINE_BYTES, 32) / 8);
    report("atomic_lines_per_slice", lines_per_slice());
}

int main(void)
{
    multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
    clock_mhz = measure_clock_mhz();
    d_far = (char *)zeroed(FAR_BYTES);
    d_sink = (unsigned *)zeroed(sizeof *d_sink);
    measure_latencies();
    measure_dense();
    measure_scattered();
    return EXIT_SUCCESS;
}
