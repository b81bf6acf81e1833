// Merges two sorted arrays. Of equal keys, those of the first array come first.
#include "corpus.h"

enum { N = 1 << 20, BLOCK = 128, LONG_RUN = 256, RUN = 8, TILE = BLOCK * RUN };

static __device__ int count_below(const int *keys, int n, int key)
{
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// How many of the first `rank` outputs come from a.
static __device__ int co_rank(const int *a, int m, const int *b, int n, int rank)
{
    int low = max(0, rank - n), high = min(rank, m);
    while (low < high) {
        const int middle = (low + high) / 2;
        if (a[middle] <= b[rank - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static __device__ void merge_run(const int *a, int m, const int *b, int n, int first, int length,
                                 int *out)
{
    int i = co_rank(a, m, b, n, first), j = first - i;
    for (int k = first; k < first + length; k++) {
        if (j == n || (i < m && a[i] <= b[j]))
            out[k] = a[i++];
        else
            out[k] = b[j++];
    }
}

__global__ void merge_search_each(const int *a, const int *b, int n, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i + count_below(b, n, a[i])] = a[i];
    out[i + count_below(a, n, b[i] + 1)] = b[i];
}

__global__ void merge_long_runs(const int *a, const int *b, int n, int *out)
{
    merge_run(a, n, b, n, (blockIdx.x * BLOCK + threadIdx.x) * LONG_RUN, LONG_RUN, out);
}

__global__ void merge_short_runs(const int *a, const int *b, int n, int *out)
{
    merge_run(a, n, b, n, (blockIdx.x * BLOCK + threadIdx.x) * RUN, RUN, out);
}

__global__ void merge_shared_tiles(const int *a, const int *b, int n, int *out)
{
    __shared__ int ends[2], keys[TILE], merged[TILE];
    const int t = threadIdx.x, first = blockIdx.x * TILE;
    if (t < 2)
        ends[t] = co_rank(a, n, b, n, first + t * TILE);
    __syncthreads();
    const int from_a = ends[1] - ends[0];
    for (int k = t; k < TILE; k += BLOCK)
        keys[k] = k < from_a ? a[ends[0] + k] : b[first - ends[0] + k - from_a];
    __syncthreads();
    merge_run(keys, from_a, keys + from_a, TILE - from_a, t * RUN, RUN, merged);
    __syncthreads();
    for (int k = t; k < TILE; k += BLOCK)
        out[first + k] = merged[k];
}

static const int *random_sorted(void)
{
    int *keys = host_array<int>(N);
    for (int i = 1; i < N; i++)
        keys[i] = keys[i - 1] + next_below(100);
    return upload(keys, N);
}

int main(void)
{
    const int *d_a = random_sorted(), *d_b = random_sorted();
    Output<int> out = output<int>(2 * N);
    merge_search_each<<<N / BLOCK, BLOCK>>>(d_a, d_b, N, out.d);
    AGREE(out);
    merge_long_runs<<<2 * N / LONG_RUN / BLOCK, BLOCK>>>(d_a, d_b, N, out.d);
    AGREE(out);
    merge_short_runs<<<2 * N / TILE, BLOCK>>>(d_a, d_b, N, out.d);
    AGREE(out);
    merge_shared_tiles<<<2 * N / TILE, BLOCK>>>(d_a, d_b, N, out.d);
    AGREE(out);
    return finish();
}
