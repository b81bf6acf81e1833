// An atomic in global memory for each byte. Those on one cache line wait for each other.
#include "histogram.h"
#include "lab.h"

enum { THREADS = 256 };

static __global__ void count_each(const unsigned char *in, int n, unsigned *bins)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[in[i]], 1);
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    CUDA_CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_each<<<ceil_div(n, THREADS), THREADS>>>(in, n, bins);
    CUDA_CHECK(cudaGetLastError());
}
