// The tensor cores' rates. The whole card works on random operands, since the power that those
// take lowers its clock, and the figures are in cycles of the ordinary clock.
#include "measure.cuh"

enum { LAPS = 1024, WARPS = 16, SUMS = 32, TILE_WORDS = 2048 };

// Two halves of either sign, each between 1/8 and 2.
static __device__ unsigned random_halves(unsigned number)
{
    return (scrambled(number) & 0x8FFF8FFF) | 0x30003000;
}

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])

// In a lap, each warp multiplies 16 x 16 by 16 x 64.
__global__ void __launch_bounds__(32 * WARPS) repeat_mma(float *sink)
{
    float d[SUMS] = {0};
    unsigned in[SUMS];
    for (int i = 0; i < SUMS; i++)
        in[i] = random_halves(threadIdx.x * SUMS + i);
    for (int lap = 0; lap < LAPS; lap++) {
#pragma unroll
        for (int i = 0; i < SUMS; i += 4) {
#if __CUDA_ARCH__ >= 800
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : FOUR(i)
                         : "r"(in[2]), "r"(in[3]), "r"(in[6]), "r"(in[7]), "r"(in[i]),
                           "r"(in[i + 1]));
#else
            for (int half = 0; half < 2; half++)
                asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                             "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                             : FOUR(i)
                             : "r"(in[2]), "r"(in[3]), "r"(in[i + half]));
#endif
        }
    }
    for (int i = 0; i < SUMS; i++)
        sink[threadIdx.x] += d[i];
}

// The same work. Only code for sm_90a has it.
__global__ void __launch_bounds__(32 * WARPS) repeat_wgmma(float *sink)
{
    float d[SUMS] = {0};
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ alignas(1024) unsigned tile[TILE_WORDS];
    for (unsigned i = threadIdx.x; i < TILE_WORDS; i += blockDim.x)
        tile[i] = random_halves(i);
    const unsigned long long swizzled = 1ull << 62, row_groups_apart = 64ull << 32;
    const unsigned long long b =
        swizzled | row_groups_apart | (__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4;
    unsigned a[4];
    for (int i = 0; i < 4; i++)
        a[i] = random_halves(TILE_WORDS + 4 * threadIdx.x + i);
    asm volatile("fence.proxy.async;");
    __syncthreads(); // The tile is written before it is read.
    for (int i = 0; i < SUMS; i++)
        asm volatile("" : "+f"(d[i])); // They are set before the first fence.
#pragma unroll 16
    for (int lap = 0; lap < LAPS; lap++)
        asm volatile("wgmma.fence.sync.aligned;"
                     "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, "
                     "%6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
                     "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, {%32, %33, %34, %35}, "
                     "%36, 1, 1, 1, 0;"
                     : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b + 2 * (lap % 4)));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    d_cycles = 1;
#endif
    for (int i = 0; i < SUMS; i++)
        sink[threadIdx.x] += d[i];
}

static double operations_per_cycle(void (*kernel)(float *), float *d_sink)
{
    const int blocks = attribute(cudaDevAttrMultiProcessorCount);
    const double us = device_us([=] { kernel<<<blocks, 32 * WARPS>>>(d_sink); });
    return 2.0 * 16 * 16 * 64 * LAPS * WARPS / (us * measure_clock_mhz());
}

int main(void)
{
    float *d_sink = (float *)zeroed(32 * WARPS * sizeof(float));
    const double mma = operations_per_cycle(repeat_mma, d_sink);
    const bool has_wgmma = cycles_of([=] { repeat_wgmma<<<1, 32 * WARPS>>>(d_sink); }) != 0;
    report("mma_operations", mma);
    report("wgmma_operations", has_wgmma ? operations_per_cycle(repeat_wgmma, d_sink) : mma);
    return EXIT_SUCCESS;
}
