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
    DISTANT_CONSTANT_LOAD,
    SHARED_ATOMIC,
    COLLIDING_SHARED_ATOMIC,
    BARRIER,
    FENCE,
};

enum { LAPS = 64, STEPS = 16, CHAINS = 4, WARPS = 32, WORDS = 1024 };

struct Chain {
    unsigned word;
    float real;
    double wide;
};

__constant__ unsigned constants[8 * WORDS];

// Each step depends on the one before it. `zero` is 0, which the compiler cannot know.
template <Operation OPERATION>
static __device__ __forceinline__ void step(Chain &chain, unsigned *shared, unsigned zero)
{
    unsigned &word = chain.word;
    if constexpr (OPERATION == FP32)
        asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(chain.real));
    else if constexpr (OPERATION == MULTIPLY)
        asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(word) : "r"(zero));
    else if constexpr (OPERATION == LOGIC)
        asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(word) : "r"(zero));
    else if constexpr (OPERATION == FP64)
        asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(chain.wide));
    else if constexpr (OPERATION == HALF)
        asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(word));
    else if constexpr (OPERATION == SPECIAL)
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(chain.real));
    else if constexpr (OPERATION == SHUFFLE)
        word = __shfl_xor_sync(~0u, word, 1);
    else if constexpr (OPERATION == SHARED_LOAD)
        word = *(volatile unsigned *)((char *)shared + word);
    else if constexpr (OPERATION == CONSTANT_LOAD)
        word = *(const unsigned *)((const char *)constants + word);
    else if constexpr (OPERATION == SCATTERED_CONSTANT_LOAD)
        word = constants[word + threadIdx.x % 32];
    else if constexpr (OPERATION == DISTANT_CONSTANT_LOAD)
        word += 1 + constants[scrambled(word + (threadIdx.x << 16)) % (8 * WORDS)];
    else if constexpr (OPERATION == SHARED_ATOMIC)
        word = atomicAdd(&shared[threadIdx.x], word);
    else if constexpr (OPERATION == COLLIDING_SHARED_ATOMIC)
        word = atomicAdd(&shared[threadIdx.x & zero], word);
    else if constexpr (OPERATION == BARRIER)
        __syncthreads();
    else if constexpr (OPERATION == FENCE)
        __threadfence();
}

template <Operation OPERATION, int COUNT>
__global__ void __launch_bounds__(32 * WARPS) repeat(unsigned zero, float *sink)
{
    __shared__ unsigned shared[WORDS];
    for (unsigned i = threadIdx.x; i < WORDS; i += blockDim.x)
        shared[i] = 0;
    Chain chains[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const unsigned word =
            OPERATION == DISTANT_CONSTANT_LOAD ? i << 12 : zero & (threadIdx.x + i);
        chains[i] = {word, (float)word, (double)word};
    }
    const long long began = clock64();
    __syncthreads(); // No warp starts before all have read the clock.
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++)
#pragma unroll
        for (int i = 0; i < STEPS * CHAINS; i++)
            step<OPERATION>(chains[i % COUNT], shared, zero);
    stop_clock(began);
    for (int i = 0; i < COUNT; i++)
        sink[threadIdx.x] += chains[i].word + chains[i].real + chains[i].wide;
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
    stop_clock(began);
    *sink = value;
}

int main(void)
{
    enum { BRANCHES = 4096 };
    d_sink = (float *)zeroed(32 * WARPS * sizeof(float));
    report("clock_mhz", measure_clock_mhz());
    report("fp32_interval", interval<FP32>());
    report("multiply_interval", interval<MULTIPLY>());
    report("logic_interval", interval<LOGIC>());
    report("fp64_interval", interval<FP64>());
    report("half_interval", interval<HALF>());
    report("special_interval", interval<SPECIAL>());
    report("shuffle_interval", interval<SHUFFLE>());
    report("shared_interval", interval<SHARED_LOAD>());
    report("constant_interval", interval<SCATTERED_CONSTANT_LOAD>() / 32);
    report("constant_miss_interval", interval<DISTANT_CONSTANT_LOAD>() / 32);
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
    return EXIT_SUCCESS;
}
