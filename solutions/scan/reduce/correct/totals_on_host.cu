// A grid of fixed size leaves a double for each thread, and the host adds those up.
#include "lab.h"
#include "reduce.h"

enum { BLOCKS = 64, THREADS = 32, TOTALS = BLOCKS * THREADS };

// Each thread takes a stretch of its own, from the back.
static __global__ void add_stretches(const float *in, int n, double *totals)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x, stretch = ceil_div(n, TOTALS);
    double total = 0;
    for (int i = min(n, (thread + 1) * stretch) - 1; i >= thread * stretch; i--)
        total += in[i];
    totals[thread] = total;
}

void reduce(const float *in, int n, float *sum)
{
    static double totals[TOTALS];
    double *d_totals, total = 0;
    CUDA_CHECK(cudaMalloc(&d_totals, sizeof totals));
    add_stretches<<<BLOCKS, THREADS>>>(in, n, d_totals);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(totals, d_totals, sizeof totals, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_totals));
    for (int i = 0; i < TOTALS; i++)
        total += totals[i];
    const float rounded = (float)total;
    CUDA_CHECK(cudaMemcpy(sum, &rounded, sizeof rounded, cudaMemcpyHostToDevice));
}
