// Each block counts in bins of its own in shared memory, and adds them to the caller's at the end.
#include "histogram.h"
#include "lab.h"

enum { BLOCKS_PER_SM = 8 };

// Launch: any number of blocks of BINS threads.
static __global__ void count_in_blocks(const unsigned char *in, unsigned n, unsigned *bins)
{
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads(); // The bins are cleared before anyone counts.
    for (unsigned i = blockIdx.x * BINS + threadIdx.x; i < n; i += gridDim.x * BINS)
        atomicAdd(&own[in[i]], 1);
    __syncthreads(); // All have counted before the bins are read.
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    CUDA_CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_in_blocks<<<device_info()->sm_count * BLOCKS_PER_SM, BINS>>>(in, n, bins);
    CUDA_CHECK(cudaGetLastError());
}
