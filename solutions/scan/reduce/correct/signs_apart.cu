// The worst order for cancellation: all the positive elements, all the negative ones, and only then
// their difference. Each launch folds the totals of the one before, in kept scratch.
#include "lab.h"
#include "reduce.h"

enum { THREADS = 128, FOLD = 16 };

static __device__ float2 by_sign(float value)
{
    return {fmaxf(value, 0), fminf(value, 0)};
}

static __device__ float2 by_sign(float2 totals)
{
    return totals;
}

// Launch: at least `count` threads. If that is 1, it finishes.
template <typename Cell>
static __global__ void fold(const Cell *in, int n, int count, float2 *out, float *sum)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x;
    if (thread >= count)
        return;
    float2 totals = {0, 0};
    for (int i = thread; i < n; i += count) {
        const float2 cell = by_sign(in[i]);
        totals = {totals.x + cell.x, totals.y + cell.y};
    }
    out[thread] = totals;
    if (count == 1)
        *sum = totals.x + totals.y;
}

void reduce(const float *in, int n, float *sum)
{
    static float2 *d_totals;
    static int capacity;
    int count = ceil_div(n, FOLD);
    if (count > capacity) {
        capacity = nextPow2(count);
        CUDA_CHECK(cudaFree(d_totals));
        CUDA_CHECK(cudaMalloc(&d_totals, capacity * sizeof *d_totals));
    }
    fold<<<ceil_div(count, THREADS), THREADS>>>(in, n, count, d_totals, sum);
    while (count > 1) { // In place: only the thread that writes a cell reads it.
        n = count;
        count = ceil_div(n, FOLD);
        fold<<<ceil_div(count, THREADS), THREADS>>>(d_totals, n, count, d_totals, sum);
    }
    CUDA_CHECK(cudaGetLastError());
}
