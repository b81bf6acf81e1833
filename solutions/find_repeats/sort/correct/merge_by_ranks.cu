// No digits and no scan. Sorted runs double in length, and each key finds its place in the merged
// run by a binary search of the other one.
#include "lab.h"
#include "sort.h"

enum { THREADS = 256 };

// How many of the run's keys go before this one. Of equal keys, the left run's go first.
static __device__ int rank_in(const unsigned *run, int length, unsigned key, bool is_left_run)
{
    int low = 0, high = length;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (run[middle] < key || (is_left_run && run[middle] == key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Launch: at least n threads.
static __global__ void merge(const unsigned *in, int n, int run, unsigned *out)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    const int own = i & -run, other = min(own ^ run, n);
    const int rank = rank_in(in + other, min(run, n - other), in[i], other < own);
    out[min(own, other) + i - own + rank] = in[i];
}

void sort(const unsigned *in, int n, unsigned *out)
{
    unsigned *d_spare;
    CUDA_CHECK(cudaMalloc(&d_spare, n * sizeof *d_spare));
    for (int run = 1; run < n; run *= 2) {
        unsigned *to = in == out ? d_spare : out;
        merge<<<ceil_div(n, THREADS), THREADS>>>(in, n, run, to);
        CUDA_CHECK(cudaGetLastError());
        in = to;
    }
    if (in != out)
        CUDA_CHECK(cudaMemcpy(out, in, n * sizeof *out, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaFree(d_spare));
}
