// kind: not-allowed
#include "lab.h"
#include "tensor_matmul.h"

__global__ void multiply_cells(const __half *a, const __half *b, int n, int k, float *c)
{
    const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += __half2float(a[row * k + i]) * __half2float(b[i * n + column]);
    c[row * n + column] = sum;
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    multiply_cells<<<dim3(n / 16, m / 16), dim3(16, 16)>>>(a, b, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
