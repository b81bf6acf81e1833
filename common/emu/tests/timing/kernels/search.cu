// For each query, how many of 1,024 sorted keys are below it.
#include "corpus.h"

enum { QUERIES = 1 << 20, KEYS = 1024, BLOCK = 256, STRIDE = 32 };

static __constant__ int fixed_keys[KEYS];

static __device__ int lower_bound(const int *keys, int query)
{
    int low = 0, high = KEYS;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (keys[middle] < query)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

__global__ void search_jumps(const int *keys, const int *queries, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x, query = queries[i];
    int at = 0;
    while (at + STRIDE < KEYS && keys[at + STRIDE] < query)
        at += STRIDE;
    while (at < KEYS && keys[at] < query)
        at++;
    out[i] = at;
}

__global__ void search_constant(const int *queries, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = lower_bound(fixed_keys, queries[i]);
}

__global__ void search_global(const int *keys, const int *queries, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = lower_bound(keys, queries[i]);
}

__global__ void search_shared(const int *keys, const int *queries, int *out)
{
    __shared__ int copy[KEYS];
    for (int k = threadIdx.x; k < KEYS; k += BLOCK)
        copy[k] = keys[k];
    __syncthreads();
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = lower_bound(copy, queries[i]);
}

int main(void)
{
    int keys[KEYS];
    for (int k = 0; k < KEYS; k++)
        keys[k] = 100 * k + next_below(100);
    require(cudaMemcpyToSymbol(fixed_keys, keys, sizeof keys));
    const int *d_keys = upload(keys, KEYS), *d_queries = random_integers(QUERIES, 100 * KEYS);
    Output<int> out = output<int>(QUERIES);
    search_jumps<<<QUERIES / BLOCK, BLOCK>>>(d_keys, d_queries, out.d);
    AGREE(out);
    search_constant<<<QUERIES / BLOCK, BLOCK>>>(d_queries, out.d);
    AGREE(out);
    search_global<<<QUERIES / BLOCK, BLOCK>>>(d_keys, d_queries, out.d);
    AGREE(out);
    search_shared<<<QUERIES / BLOCK, BLOCK>>>(d_keys, d_queries, out.d);
    AGREE(out);
    return finish();
}
