// The product of two matrices. The contract is in matmul.h, the handout in handouts/matmul.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "matmul.h"

enum { OWN = 8 };

// A block of SIDE x SIDE threads makes a tile of c, and each thread OWN x OWN of its cells. The
// operands come in slices that are DEPTH terms deep.
enum { SIDE = 16, THREADS = SIDE * SIDE, TILE = SIDE * OWN, DEPTH = SIDE };

// Launch: one block of SIDE x SIDE threads for each tile, all along the grid's x. The bounds leave
//         registers for two blocks on an SM.
// Check:  make check, and then make profile
__global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(const float *a, const float *b, int m, int n, int k, float *c)
{
    // A thread's rows and columns lie SIDE apart, so that a warp's accesses are side by side.
    const int x = threadIdx.x, y = threadIdx.y, across = ceil_div(n, TILE);
    const int top = blockIdx.x / across * TILE + y, left = blockIdx.x % across * TILE + x;

    __shared__ float a_slice[TILE][DEPTH], b_slice[DEPTH][TILE];
    float sums[OWN][OWN] = {};
    for (unsigned depth = 0; depth < k; depth += DEPTH) {
        // Zeros beyond the matrices change no sum, so the products below need no test.
        for (int i = 0; i < TILE; i += SIDE) {
            a_slice[y + i][x] = top + i < m && depth + x < k ? a[(top + i) * k + depth + x] : 0;
            b_slice[y][x + i] = depth + y < k && left + i < n ? b[(depth + y) * n + left + i] : 0;
        }
        __syncthreads(); // The slices are written before they are read.
        for (int step = 0; step < DEPTH; step++)
#pragma unroll
            for (int i = 0; i < OWN; i++)
#pragma unroll
                for (int j = 0; j < OWN; j++)
                    sums[i][j] += a_slice[y + i * SIDE][step] * b_slice[step][x + j * SIDE];
        __syncthreads(); // They are read before they are written again.
    }

#pragma unroll
    for (int i = 0; i < OWN; i++)
#pragma unroll
        for (int j = 0; j < OWN; j++)
            if (top + i * SIDE < m && left + j * SIDE < n)
                c[(top + i * SIDE) * n + left + j * SIDE] = sums[i][j];
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    multiply_tiles<<<ceil_div(m, TILE) * ceil_div(n, TILE), dim3(SIDE, SIDE)>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
