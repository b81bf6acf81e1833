// Counts bytes into 256 bins: of uniform data, and of data in which four values make up most.
#include "corpus.h"

enum { N = 1 << 22, SKEWED = 1 << 20, BINS = 256, BLOCK = 256 };

static __device__ void count_in_global(const unsigned char *in, unsigned *bins)
{
    atomicAdd(&bins[in[blockIdx.x * BLOCK + threadIdx.x]], 1);
}

static __device__ void count_in_shared(const unsigned char *in, int n, unsigned *bins)
{
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void histogram_global(const unsigned char *in, unsigned *bins)
{
    count_in_global(in, bins);
}

__global__ void histogram_shared_once(const unsigned char *in, int n, unsigned *bins)
{
    count_in_shared(in, n, bins);
}

__global__ void histogram_shared_loop(const unsigned char *in, int n, unsigned *bins)
{
    count_in_shared(in, n, bins);
}

__global__ void histogram_skewed_global(const unsigned char *in, unsigned *bins)
{
    count_in_global(in, bins);
}

__global__ void histogram_skewed_shared(const unsigned char *in, int n, unsigned *bins)
{
    count_in_shared(in, n, bins);
}

int main(void)
{
    unsigned char *skewed = host_array<unsigned char>(SKEWED);
    for (int i = 0; i < SKEWED; i++)
        skewed[i] = next_below(10) ? 60 * next_below(4) : next_below(BINS);
    const unsigned char *d_uniform = random_integers<unsigned char>(N, BINS),
                        *d_skewed = upload(skewed, SKEWED);
    Output<unsigned> even = output<unsigned>(BINS), uneven = output<unsigned>(BINS);
    histogram_global<<<N / BLOCK, BLOCK>>>(d_uniform, even.d);
    AGREE(even);
    histogram_shared_once<<<N / BLOCK, BLOCK>>>(d_uniform, N, even.d);
    AGREE(even);
    histogram_shared_loop<<<512, BLOCK>>>(d_uniform, N, even.d);
    AGREE(even);
    histogram_skewed_global<<<SKEWED / BLOCK, BLOCK>>>(d_skewed, uneven.d);
    AGREE(uneven);
    histogram_skewed_shared<<<256, BLOCK>>>(d_skewed, SKEWED, uneven.d);
    AGREE(uneven);
    return finish();
}
