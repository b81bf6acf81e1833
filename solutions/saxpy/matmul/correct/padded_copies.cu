// Copies the operands into scratch memory, which it keeps, padded with zeros to whole tiles. The
// product then needs no test but the store's.
#include "lab.h"
#include "matmul.h"

enum { SIDE = 16, OWN = 4, TILE = SIDE * OWN };

__global__ void multiply_padded(const float *a, const float *b, size_t depth, size_t width, int m,
                                int n, float *c)
{
    const int row = blockIdx.y * TILE + threadIdx.y * OWN;
    const int column = blockIdx.x * TILE + threadIdx.x * OWN;
    float sums[OWN][OWN] = {};
    for (size_t i = 0; i < depth; i++) {
        const float4 quad = *(const float4 *)&b[i * width + column];
        const float of_b[OWN] = {quad.x, quad.y, quad.z, quad.w};
        for (int y = 0; y < OWN; y++) {
            const float of_a = a[(row + y) * depth + i];
            for (int x = 0; x < OWN; x++)
                sums[y][x] += of_a * of_b[x];
        }
    }
    for (int y = 0; y < OWN; y++)
        for (int x = 0; x < OWN; x++)
            if (row + y < m && column + x < n)
                c[(row + y) * n + column + x] = sums[y][x];
}

static float *scratch_for(size_t floats)
{
    static float *d_scratch;
    static size_t room;
    if (floats > room) {
        CUDA_CHECK(cudaFree(d_scratch));
        CUDA_CHECK(cudaMalloc(&d_scratch, sizeof(float) * floats));
        room = floats;
    }
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, sizeof(float) * floats));
    return d_scratch;
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    const dim3 grid(ceil_div(n, TILE), ceil_div(m, TILE));
    const size_t width = grid.x * TILE, height = grid.y * TILE, row_bytes = sizeof(float) * n;
    float *d_b = scratch_for((width + height) * k), *d_a = d_b + width * k;
    CUDA_CHECK(cudaMemcpyAsync(d_a, a, sizeof(float) * m * k, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemcpy2DAsync(d_b, sizeof(float) * width, b, row_bytes, row_bytes, k,
                                 cudaMemcpyDeviceToDevice));
    multiply_padded<<<grid, dim3(SIDE, SIDE)>>>(d_a, d_b, k, width, m, n, c);
    CUDA_CHECK(cudaGetLastError());
}
