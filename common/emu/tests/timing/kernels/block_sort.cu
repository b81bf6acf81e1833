// Sorts each run of 256 keys: many barriers, with little work between them.
#include "corpus.h"

enum { BLOCK = 256, BLOCKS = 528, N = BLOCK * BLOCKS };

static __device__ void order(int *low, int *high)
{
    const int a = *low, b = *high;
    if (a > b) {
        *low = b;
        *high = a;
    }
}

static __device__ void bitonic(int *keys)
{
    const int t = threadIdx.x;
    for (int size = 2; size <= BLOCK; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
            __syncthreads();
            const int other = t ^ step;
            if (other > t) {
                if (t & size)
                    order(&keys[other], &keys[t]);
                else
                    order(&keys[t], &keys[other]);
            }
        }
    __syncthreads();
}

__global__ void sort_odd_even(const int *in, int *out)
{
    __shared__ int keys[BLOCK];
    const int t = threadIdx.x;
    keys[t] = in[blockIdx.x * BLOCK + t];
    for (int phase = 0; phase < BLOCK; phase++) {
        __syncthreads();
        if (t % 2 == phase % 2 && t + 1 < BLOCK)
            order(&keys[t], &keys[t + 1]);
    }
    __syncthreads();
    out[blockIdx.x * BLOCK + t] = keys[t];
}

__global__ void sort_by_rank(const int *in, int *out)
{
    const int *keys = in + blockIdx.x * BLOCK;
    const int t = threadIdx.x, own = keys[t];
    int rank = 0;
    for (int j = 0; j < BLOCK; j++)
        rank += keys[j] < own || (keys[j] == own && j < t);
    out[blockIdx.x * BLOCK + rank] = own;
}

__global__ void sort_bitonic_global(const int *in, int *out)
{
    out[blockIdx.x * BLOCK + threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
    bitonic(out + blockIdx.x * BLOCK);
}

__global__ void sort_bitonic_shared(const int *in, int *out)
{
    __shared__ int keys[BLOCK];
    keys[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
    bitonic(keys);
    out[blockIdx.x * BLOCK + threadIdx.x] = keys[threadIdx.x];
}

int main(void)
{
    const int *d_in = random_integers(N, 1 << 30);
    Output<int> out = output<int>(N);
    sort_odd_even<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sort_by_rank<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sort_bitonic_global<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    sort_bitonic_shared<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
