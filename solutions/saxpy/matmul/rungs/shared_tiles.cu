// A block shares tiles of a and b, so each load from global memory serves TILE multiply-adds.
// Each of those still takes two loads from shared memory.
#include "lab.h"
#include "matmul.h"

enum { TILE = 16 };

// Launch: one block of TILE x TILE threads for each tile of c.
static __global__ void multiply_tiles(const float *a, const float *b, int m, int n, int k, float *c)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y, across = ceil_div(n, TILE);
    const int row = blockIdx.x / across * TILE + y, column = blockIdx.x % across * TILE + x;
    float sum = 0;
    for (unsigned depth = 0; depth < k; depth += TILE) {
        a_tile[y][x] = row < m && depth + x < k ? a[row * k + depth + x] : 0;
        b_tile[y][x] = depth + y < k && column < n ? b[(depth + y) * n + column] : 0;
        __syncthreads(); // The tiles are written before they are read.
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // They are read before they are written again.
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    multiply_tiles<<<ceil_div(m, TILE) * ceil_div(n, TILE), dim3(TILE, TILE)>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
