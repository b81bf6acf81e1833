// No atomic at all. A warp has bins of its own, and of the lanes that hold one value, the first
// adds for them all. A second launch adds up the warps' bins.
#include "histogram.h"
#include "lab.h"

enum { WARP = 32, WARPS_PER_SM = 16, LEAST_SHARE = 4096 };

// Launch: any number of blocks of one warp.
static __global__ void count_by_votes(const unsigned char *in, int n, unsigned *partial)
{
    __shared__ unsigned own[BINS + 1]; // The last is for lanes past the end.
    for (int bin = threadIdx.x; bin <= BINS; bin += WARP)
        own[bin] = 0;
    for (int first = blockIdx.x * WARP; first < n; first += gridDim.x * WARP) {
        const int value = first + threadIdx.x < n ? in[first + threadIdx.x] : BINS;
        const unsigned same = __match_any_sync(0xffffffff, value);
        __syncwarp(); // Another lane may have written this bin last.
        if (threadIdx.x == __ffs(same) - 1)
            own[value] += __popc(same);
    }
    __syncwarp(); // All have counted before the bins are read.
    for (int bin = threadIdx.x; bin < BINS; bin += WARP)
        partial[blockIdx.x * BINS + bin] = own[bin];
}

// Launch: one block of BINS threads.
static __global__ void add_up(const unsigned *partial, int warps, unsigned *bins)
{
    unsigned count = 0;
    for (int warp = 0; warp < warps; warp++)
        count += partial[warp * BINS + threadIdx.x];
    bins[threadIdx.x] = count;
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    const int warps = min(ceil_div(n, LEAST_SHARE), device_info()->sm_count * WARPS_PER_SM);
    unsigned *d_partial;
    CUDA_CHECK(cudaMallocAsync(&d_partial, warps * BINS * sizeof *d_partial, 0));
    count_by_votes<<<warps, WARP>>>(in, n, d_partial);
    add_up<<<1, BINS>>>(d_partial, warps, bins);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFreeAsync(d_partial, 0));
}
