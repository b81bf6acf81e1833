// The largest of an array of positive floats, by compare-and-swap and by integer atomics.
#include "corpus.h"

enum { N = 1 << 18, BLOCK = 256 };

static __device__ void cas_max(float *address, float value)
{
    int old = atomicAdd((int *)address, 0);
    while (__int_as_float(old) < value) {
        const int assumed = old;
        old = atomicCAS((int *)address, assumed, __float_as_int(value));
        if (old == assumed)
            break;
    }
}

static __device__ float warp_max(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value = fmaxf(value, __shfl_down_sync(FULL_WARP, value, offset));
    return value;
}

__global__ void max_cas_per_thread(const float *in, float *largest)
{
    cas_max(largest, in[blockIdx.x * BLOCK + threadIdx.x]);
}

__global__ void max_cas_per_warp(const float *in, float *largest)
{
    const float value = warp_max(in[blockIdx.x * BLOCK + threadIdx.x]);
    if (threadIdx.x % 32 == 0)
        cas_max(largest, value);
}

__global__ void max_as_integer(const float *in, float *largest)
{
    atomicMax((int *)largest, __float_as_int(in[blockIdx.x * BLOCK + threadIdx.x]));
}

__global__ void max_shared_first(const float *in, float *largest)
{
    __shared__ int best;
    if (threadIdx.x == 0)
        best = 0;
    __syncthreads();
    atomicMax(&best, __float_as_int(in[blockIdx.x * BLOCK + threadIdx.x]));
    __syncthreads();
    if (threadIdx.x == 0)
        atomicMax((int *)largest, best);
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(1);
    max_cas_per_thread<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    max_cas_per_warp<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    max_as_integer<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    max_shared_first<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
