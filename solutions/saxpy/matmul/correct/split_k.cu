// Blocks share out k as well, and add their sums to c with atomics, in any order. Products are
// rounded before they are added, and each run is summed backwards.
#include "lab.h"
#include "matmul.h"

enum { WARP = 32, WARPS = 4, SHORTEST_RUN = 24, MOST_RUNS = 16 };

__global__ void add_runs(const float *a, const float *b, int m, int n, int k, int run, float *c)
{
    const int column = blockIdx.x * WARP + threadIdx.x, row = blockIdx.y * WARPS + threadIdx.y;
    const int first = blockIdx.z * run;
    if (row >= m || column >= n)
        return;
    float sum = 0;
    for (int i = first + min(run, k - first) - 1; i >= first; i--)
        sum = __fadd_rn(sum, __fmul_rn(a[row * k + i], b[i * n + column]));
    atomicAdd(&c[row * n + column], sum);
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    const int run = max(ceil_div(k, MOST_RUNS), (int)SHORTEST_RUN);
    const dim3 grid(ceil_div(n, WARP), ceil_div(m, WARPS), ceil_div(k, run));
    CUDA_CHECK(cudaMemsetAsync(c, 0, sizeof(float) * m * n));
    add_runs<<<grid, dim3(WARP, WARPS)>>>(a, b, m, n, k, run, c);
    CUDA_CHECK(cudaGetLastError());
}
