// A thread to a cell of c: two loads from global memory for each multiply-add.
#include "lab.h"
#include "matmul.h"

enum { THREADS = 256 };

static __global__ void multiply_cells(const float *a, const float *b, int m, int n, int k, float *c)
{
    const int cell = blockIdx.x * THREADS + threadIdx.x;
    if (cell >= m * n)
        return;
    const int row = cell / n, column = cell % n;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + column];
    c[cell] = sum;
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    multiply_cells<<<ceil_div(m * n, THREADS), THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
