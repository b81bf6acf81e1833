// Adds weights into buckets by key: many buckets, in floats and in doubles; then few.
#include "corpus.h"

enum { N = 1 << 21, MANY = 1 << 20, FEW = 1024, BLOCK = 256 };

__global__ void scatter_many_cas(const int *keys, const float *weights, float *buckets)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    int *bucket = (int *)&buckets[keys[i]], old = 0, assumed;
    do {
        assumed = old;
        old = atomicCAS(bucket, assumed, __float_as_int(__int_as_float(assumed) + weights[i]));
    } while (old != assumed);
}

__global__ void scatter_many(const int *keys, const float *weights, float *buckets)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    atomicAdd(&buckets[keys[i]], weights[i]);
}

__global__ void scatter_few_double(const int *keys, const float *weights, double *buckets)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    atomicAdd(&buckets[keys[i] % FEW], (double)weights[i]);
}

__global__ void scatter_few_shared(const int *keys, const float *weights, double *buckets)
{
    __shared__ float own[FEW];
    for (int k = threadIdx.x; k < FEW; k += BLOCK)
        own[k] = 0;
    __syncthreads();
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < N; i += gridDim.x * BLOCK)
        atomicAdd(&own[keys[i] % FEW], weights[i]);
    __syncthreads();
    for (int k = threadIdx.x; k < FEW; k += BLOCK)
        atomicAdd(&buckets[k], (double)own[k]);
}

int main(void)
{
    const int *d_keys = random_integers(N, MANY);
    const float *d_weights = random_reals(N);
    Output<float> many = output<float>(MANY, 1e-5);
    Output<double> few = output<double>(FEW, 1e-5);
    scatter_many_cas<<<N / BLOCK, BLOCK>>>(d_keys, d_weights, many.d);
    AGREE(many);
    scatter_many<<<N / BLOCK, BLOCK>>>(d_keys, d_weights, many.d);
    AGREE(many);
    scatter_few_double<<<N / BLOCK, BLOCK>>>(d_keys, d_weights, few.d);
    AGREE(few);
    scatter_few_shared<<<264, BLOCK>>>(d_keys, d_weights, few.d);
    AGREE(few);
    return finish();
}
