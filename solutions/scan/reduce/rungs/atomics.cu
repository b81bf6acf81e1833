// An atomic for each element, all on one address. As in any running sum, the error grows with n:
// once the sum is 2^24, adding 1 does nothing.
#include "lab.h"
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_each(const float *in, int n, float *sum)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(sum, in[i]);
}

void reduce(const float *in, int n, float *sum)
{
    CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    add_each<<<ceil_div(n, THREADS), THREADS>>>(in, n, sum);
    CUDA_CHECK(cudaGetLastError());
}
