// A block adds its elements in a tree in shared memory, so there is one atomic for each block.
#include "lab.h"
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_blocks(const float *in, int n, float *sum)
{
    __shared__ float sums[THREADS];
    const int i = blockIdx.x * THREADS + threadIdx.x;
    sums[threadIdx.x] = i < n ? in[i] : 0;
    for (int half = THREADS / 2; half >= 1; half /= 2) {
        __syncthreads(); // The level below is written before it is read.
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(sum, sums[0]);
}

void reduce(const float *in, int n, float *sum)
{
    CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    add_blocks<<<ceil_div(n, THREADS), THREADS>>>(in, n, sum);
    CUDA_CHECK(cudaGetLastError());
}
