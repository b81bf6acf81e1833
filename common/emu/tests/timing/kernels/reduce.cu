// The usual ladder of block sums.
#include "corpus.h"

enum { N = 1 << 21, BLOCK = 256 };

__global__ void reduce_modulo(const int *in, int *total)
{
    __shared__ int sums[BLOCK];
    const unsigned t = threadIdx.x;
    sums[t] = in[blockIdx.x * BLOCK + t];
    for (unsigned span = 1; span < blockDim.x; span *= 2) {
        __syncthreads();
        if (t % (2 * span) == 0)
            sums[t] += sums[t + span];
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

__global__ void reduce_strided(const int *in, int *total)
{
    __shared__ int sums[BLOCK];
    sums[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
    for (unsigned span = 1; span < blockDim.x; span *= 2) {
        __syncthreads();
        const unsigned slot = 2 * span * threadIdx.x;
        if (slot < blockDim.x)
            sums[slot] += sums[slot + span];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

__global__ void reduce_thread_zero(const int *in, int *total)
{
    __shared__ int values[BLOCK];
    values[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        int sum = 0;
        for (unsigned i = 0; i < blockDim.x; i++)
            sum += values[i];
        atomicAdd(total, sum);
    }
}

__global__ void reduce_halving(const int *in, int *total)
{
    __shared__ int sums[BLOCK];
    const unsigned t = threadIdx.x, i = blockIdx.x * 2 * BLOCK + t;
    sums[t] = in[i] + in[i + BLOCK];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half];
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

__global__ void reduce_shuffles(const int4 *in, int vectors, int *total)
{
    __shared__ int sums[BLOCK / 32];
    int sum = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < vectors; i += gridDim.x * BLOCK) {
        const int4 v = in[i];
        sum += v.x + v.y + v.z + v.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < BLOCK / 32 ? sums[threadIdx.x] : 0);
        if (threadIdx.x == 0)
            atomicAdd(total, sum);
    }
}

int main(void)
{
    const int *d_in = random_integers(N, 100);
    Output<int> out = output<int>(1);
    reduce_modulo<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    reduce_strided<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    reduce_thread_zero<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    reduce_halving<<<N / BLOCK / 2, BLOCK>>>(d_in, out.d);
    AGREE(out);
    reduce_shuffles<<<512, BLOCK>>>((const int4 *)d_in, N / 4, out.d);
    AGREE(out);
    return finish();
}
