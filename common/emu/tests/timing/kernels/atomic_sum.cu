// A sum of floats into one address, with fewer and fewer atomics.
#include "corpus.h"

enum { N = 1 << 18, BLOCK = 256 };

__global__ void sum_atomic_per_thread(const float *in, float *sum)
{
    atomicAdd(sum, in[blockIdx.x * BLOCK + threadIdx.x]);
}

__global__ void sum_atomic_per_eight(const float *in, float *sum)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) * 8;
    float total = 0;
    for (int i = 0; i < 8; i++)
        total += in[first + i];
    atomicAdd(sum, total);
}

__global__ void sum_atomic_in_shared(const float *in, float *sum)
{
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    atomicAdd(&total, in[blockIdx.x * BLOCK + threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(sum, total);
}

__global__ void sum_atomic_per_warp(const float *in, float *sum)
{
    const float total = warp_sum(in[blockIdx.x * BLOCK + threadIdx.x]);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, total);
}

__global__ void sum_atomic_grid_stride(const float *in, int n, float *sum)
{
    float total = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        total += in[i];
    total = warp_sum(total);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, total);
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(1, 1e-3);
    sum_atomic_per_thread<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sum_atomic_per_eight<<<N / BLOCK / 8, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sum_atomic_in_shared<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sum_atomic_per_warp<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sum_atomic_grid_stride<<<64, BLOCK>>>(d_in, N, out.d);
    AGREE(out);
    return finish();
}
