// A warp makes a 16 x 16 piece of c with wmma. Its operands pass through shared memory, a half at a
// time, and each serves the block's SIDE warps that share it.
#include "lab.h"
#include "tensor_matmul.h"

#include <mma.h>

namespace wmma = nvcuda::wmma;

enum { WARP = 32, PIECE = 16, SIDE = 4, TILE = SIDE * PIECE, THREADS = SIDE * SIDE * WARP };
enum { PITCH = TILE + 8 }; // Spreads a piece's rows over the banks.

// Launch: one block of THREADS threads for each tile of c.
static __global__ void multiply_tiles(const __half *a, const __half *b, int m, int n, int k,
                                      float *c)
{
    __shared__ __align__(32) __half a_tile[TILE][PITCH], b_tile[TILE][PITCH];
    __shared__ __align__(32) float c_tile[TILE][TILE];
    const int across = ceil_div(n, TILE), warp = threadIdx.x / WARP, x = threadIdx.x % TILE;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int piece_top = warp / SIDE * PIECE, piece_left = warp % SIDE * PIECE;

    wmma::fragment<wmma::matrix_a, PIECE, PIECE, PIECE, __half, wmma::row_major> of_a;
    wmma::fragment<wmma::matrix_b, PIECE, PIECE, PIECE, __half, wmma::row_major> of_b;
    wmma::fragment<wmma::accumulator, PIECE, PIECE, PIECE, float> sums;
    wmma::fill_fragment(sums, 0);
    const __half zero = __float2half(0);
    for (int depth = 0; depth < k; depth += TILE) {
        for (int y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE) {
            a_tile[y][x] = top + y < m && depth + x < k ? a[(top + y) * k + depth + x] : zero;
            b_tile[y][x] = depth + y < k && left + x < n ? b[(depth + y) * n + left + x] : zero;
        }
        __syncthreads(); // The tiles are written before they are read.
        for (int step = 0; step < TILE; step += PIECE) {
            wmma::load_matrix_sync(of_a, &a_tile[piece_top][step], PITCH);
            wmma::load_matrix_sync(of_b, &b_tile[step][piece_left], PITCH);
            wmma::mma_sync(sums, of_a, of_b, sums);
        }
        __syncthreads(); // They are read before they are written again.
    }
    wmma::store_matrix_sync(&c_tile[piece_top][piece_left], sums, TILE, wmma::mem_row_major);
    __syncthreads(); // Every piece is written before the tile is copied out.
    for (int y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE)
        if (top + y < m && left + x < n)
            c[(top + y) * n + left + x] = c_tile[y][x];
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    multiply_tiles<<<ceil_div(m, TILE) * ceil_div(n, TILE), THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
