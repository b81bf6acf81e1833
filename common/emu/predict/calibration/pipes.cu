// One multiprocessor's pipes: how often each takes a warp's instruction, and how long that lasts.
#include "measure.cuh"

enum Operation {
    FP32,
    MULTIPLY,
    LOGIC,
    FP64,
    HALF,
    SPECIAL,
    SHUFFLE,
    SHARED_LOAD,
    CONSTANT_LOAD,
    SCATTERED_CONSTANT_LOAD,
    SHARED_ATOMIC,
    COLLIDING_SHARED_ATOMIC,
    BARRIER,
    FENCE,
    MMA,
};

enum { LAPS = 64, STEPS = 16, CHAINS = 4, WARPS = 32, WORDS = 1024 };

struct Chain {
    unsigned word;
    float real[4];
    double wide;
};

__constant__ unsigned constants[WORDS];

// Each step depends on the one before it. `zero` is 0, which the compiler cannot know.
template <Operation OPERATION>
static __device__ __forceinline__ void step(Chain &chain, unsigned *shared, unsigned zero)
{
    unsigned &word = chain.word;
    float *real = chain.real;
    if constexpr (OPERATION == FP32)
        asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(real[0]));
    else if constexpr (OPERATION == MULTIPLY)
        asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(word) : "r"(zero));
    else if constexpr (OPERATION == LOGIC)
        asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(word) : "r"(zero));
    else if constexpr (OPERATION == FP64)
        asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(chain.wide));
    else if constexpr (OPERATION == HALF)
        asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(word));
    else if constexpr (OPERATION == SPECIAL)
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(real[0]));
    else if constexpr (OPERATION == SHUFFLE)
        word = __shfl_xor_sync(~0u, word, 1);
    else if constexpr (OPERATION == SHARED_LOAD)
        word = *(volatile unsigned *)((char *)shared + word);
    else if constexpr (OPERATION == CONSTANT_LOAD)
        word = *(const unsigned *)((const char *)constants + word);
    else if constexpr (OPERATION == SCATTERED_CONSTANT_LOAD)
        word = constants[word + threadIdx.x % 32];
    else if constexpr (OPERATION == SHARED_ATOMIC)
        word = atomicAdd(&shared[threadIdx.x], word);
    else if constexpr (OPERATION == COLLIDING_SHARED_ATOMIC)
        word = atomicAdd(&shared[threadIdx.x & zero], word);
    else if constexpr (OPERATION == BARRIER)
        __syncthreads();
    else if constexpr (OPERATION == FENCE)
        __threadfence();
#if __CUDA_ARCH__ >= 800
    else
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
                     : "+f"(real[0]), "+f"(real[1]), "+f"(real[2]), "+f"(real[3])
                     : "r"(zero));
#elif __CUDA_ARCH__ >= 750
    else
        for (int half = 0; half < 2; half++)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %4}, {%4}, {%0, %1, %2, %3};"
                         : "+f"(real[0]), "+f"(real[1]), "+f"(real[2]), "+f"(real[3])
                         : "r"(zero));
#endif
}

template <Operation OPERATION, int COUNT>
__global__ void __launch_bounds__(32 * WARPS) repeat(unsigned zero, float *sink)
{
    __shared__ unsigned shared[WORDS];
    for (unsigned i = threadIdx.x; i < WORDS; i += blockDim.x)
        shared[i] = 0;
    Chain chains[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const unsigned word = zero & (threadIdx.x + i);
        chains[i] = {word, {(float)word, 0, 0, 0}, (double)word};
    }
    const long long began = clock64();
    __syncthreads(); // No warp starts before all have read the clock,
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++)
#pragma unroll
        for (int i = 0; i < STEPS * CHAINS; i++)
            step<OPERATION>(chains[i % COUNT], shared, zero);
    __syncthreads(); // or stops it before all are done.
    d_cycles = clock64() - began;
    for (int i = 0; i < COUNT; i++)
        sink[threadIdx.x] +=
            chains[i].word + chains[i].real[0] + chains[i].real[3] + chains[i].wide;
}

static float *d_sink;

// Cycles from one instruction to the next, when the pipe is kept full.
template <Operation OPERATION> static double interval(void)
{
    return cycles_of([] { repeat<OPERATION, CHAINS><<<1, 32 * WARPS>>>(0, d_sink); }) /
           (LAPS * STEPS * CHAINS * WARPS);
}

template <Operation OPERATION> static double latency(void)
{
    return cycles_of([] { repeat<OPERATION, 1><<<1, 32>>>(0, d_sink); }) / (LAPS * STEPS * CHAINS);
}

__global__ void repeat_branch(int laps, float *sink)
{
    const long long began = clock64();
    float value = 0;
#pragma unroll 1
    for (int lap = 0; lap < laps; lap++)
        asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(value));
    d_cycles = clock64() - began;
    *sink = value;
}

enum { GROUPS = 4, GROUP_COLUMNS = 64 };

// Leaves d_cycles at 0 on a card without wgmma. The tile of zeros serves as both operands' memory.
__global__ void __launch_bounds__(128 * GROUPS) repeat_wgmma(float *sink)
{
    d_cycles = 0;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ alignas(1024) unsigned tile[2048];
    for (unsigned i = threadIdx.x; i < 2048; i += blockDim.x)
        tile[i] = 0;
    const unsigned long long swizzled = 1ull << 62, row_groups_apart = 64ull << 32;
    const unsigned long long b =
        swizzled | row_groups_apart | (__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4;
    float d[GROUP_COLUMNS / 2] = {0};
    asm volatile("fence.proxy.async;");
    const long long began = clock64();
    __syncthreads(); // The tile is written before it is read.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#pragma unroll 16
    for (int i = 0; i < LAPS * STEPS; i++)
        asm volatile("wgmma.fence.sync.aligned;"
                     "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, "
                     "%6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
                     "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, {%32, %32, %32, %32}, "
                     "%33, 1, 1, 1, 0;"
                     : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
                     : "r"(0), "l"(b));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    __syncthreads(); // Every warpgroup is done.
    d_cycles = clock64() - began;
    for (int i = 0; i < GROUP_COLUMNS / 2; i++)
        sink[threadIdx.x] += d[i];
#else
    *sink = 0;
#endif
}

static void measure_tensor_cores(void)
{
    const bool has_mma = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                             attribute(cudaDevAttrComputeCapabilityMinor) >=
                         75;
    const double mma = has_mma ? 2 * 16 * 8 * 16 / interval<MMA>() : 1;
    const double cycles = cycles_of([] { repeat_wgmma<<<1, 128 * GROUPS>>>(d_sink); });
    const double operations = 2.0 * 64 * GROUP_COLUMNS * 16 * LAPS * STEPS * GROUPS;
    report("mma_operations", mma);
    report("wgmma_operations", cycles ? operations / cycles : mma);
}

int main(void)
{
    enum { HELD_CYCLES = 20000000, BRANCHES = 4096 };
    d_sink = (float *)zeroed(32 * WARPS * sizeof(float));
    report("clock_mhz", HELD_CYCLES / device_us([] { hold<<<1, 1>>>(HELD_CYCLES); }));
    report("fp32_interval", interval<FP32>());
    report("multiply_interval", interval<MULTIPLY>());
    report("logic_interval", interval<LOGIC>());
    report("fp64_interval", interval<FP64>());
    report("half_interval", interval<HALF>());
    report("special_interval", interval<SPECIAL>());
    report("shuffle_interval", interval<SHUFFLE>());
    report("shared_interval", interval<SHARED_LOAD>());
    report("constant_interval", interval<SCATTERED_CONSTANT_LOAD>() / 32);
    report("shared_atomic_interval", interval<SHARED_ATOMIC>());
    report("shared_collision_interval", interval<COLLIDING_SHARED_ATOMIC>() / 32);
    report("barrier_interval", interval<BARRIER>());
    report("fp64_latency", latency<FP64>());
    report("special_latency", latency<SPECIAL>());
    report("shuffle_latency", latency<SHUFFLE>());
    report("shared_latency", latency<SHARED_LOAD>());
    report("constant_latency", latency<CONSTANT_LOAD>());
    report("shared_atomic_latency", latency<SHARED_ATOMIC>());
    report("barrier_latency", latency<BARRIER>());
    report("fence_latency", latency<FENCE>());
    report("lap_latency", cycles_of([] { repeat_branch<<<1, 32>>>(BRANCHES, d_sink); }) / BRANCHES);
    measure_tensor_cores();
    return EXIT_SUCCESS;
}
