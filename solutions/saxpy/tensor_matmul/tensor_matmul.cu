// A product on tensor cores. The contract is in tensor_matmul.h, the handout in
// handouts/tensor_matmul.md. Delete each TODO comment when you have done it.
#include "fragments.cuh"
#include "lab.h"
#include "tensor_matmul.h"

#include <cuda_pipeline.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

enum { WARP = 32, WARPS = 8, THREADS = WARPS * WARP, PIECE = 16 };

// A warp makes one piece of c, PIECE x PIECE, straight from global memory.
// Launch: blocks of THREADS threads, with at least one warp for each piece. Check: make check
__global__ void multiply_pieces(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int piece = blockIdx.x * WARPS + threadIdx.x / WARP;
    const int top = piece / (n / PIECE) * PIECE, left = piece % (n / PIECE) * PIECE;
    if (top >= m)
        return; // The whole warp leaves.
    wmma::fragment<wmma::matrix_a, PIECE, PIECE, PIECE, __half, wmma::row_major> of_a;
    wmma::fragment<wmma::matrix_b, PIECE, PIECE, PIECE, __half, wmma::row_major> of_b;
    wmma::fragment<wmma::accumulator, PIECE, PIECE, PIECE, float> sums;
    wmma::fill_fragment(sums, 0);
    for (int depth = 0; depth < k; depth += PIECE) {
        wmma::load_matrix_sync(of_a, &a[top * k + depth], k);
        wmma::load_matrix_sync(of_b, &b[depth * n + left], n);
        wmma::mma_sync(sums, of_a, of_b, sums);
    }
    wmma::store_matrix_sync(&c[top * n + left], sums, n, wmma::mem_row_major);
}

// From part 2 on, a block makes a tile of c, and each of its warps a part of that.
enum { TILE = 128, PART_M = 64, PART_N = 32, DEPTH = 32 };
enum { CHUNK = 8 }; // Halves in 16 bytes; also the side of ldmatrix's matrices.

// DEPTH terms of a tile. A spare chunk in each row puts any eight rows in different banks.
typedef struct __align__(16)
{
    __half a[TILE][DEPTH + CHUNK];
    __half b[DEPTH][TILE + CHUNK];
}
Slice;

// A lane's share of its warp's part: four floats for each mma, which makes 16 x 8.
typedef float Sums[PART_M / PIECE][PART_N / CHUNK][4];

// Copies ROWS x COLUMNS cells, from (top, left) of the matrix on. Those beyond it become zeros.
// The whole block calls it. From part 3 on, it only starts the copies.
template <int ROWS, int COLUMNS>
__device__ void load_cells(__half (*to)[COLUMNS + CHUNK], const __half *matrix, int rows,
                           int columns, int top, int left)
{
#pragma unroll
    for (int turn = 0; turn < ROWS * COLUMNS / CHUNK / THREADS; turn++) {
        const unsigned cell = (turn * THREADS + threadIdx.x) * CHUNK;
        const int y = cell / COLUMNS, x = cell % COLUMNS;
        if (top + y < rows && left + x < columns)
            __pipeline_memcpy_async(&to[y][x], &matrix[(top + y) * columns + left + x],
                                    sizeof(uint4));
        else
            *(uint4 *)&to[y][x] = make_uint4(0, 0, 0, 0);
    }
}

// Adds the slice's terms to a warp's part, which starts at (top, left) of the tile.
__device__ void multiply_slice(Sums sums, const Slice *slice, int top, int left)
{
    // Where this lane points in a 16 x 16 fragment.
    const int y = threadIdx.x % PIECE, x = threadIdx.x % WARP / PIECE * CHUNK;
#pragma unroll
    for (int step = 0; step < DEPTH; step += PIECE) {
        Fragment of_b[PART_N / PIECE];
#pragma unroll
        for (int j = 0; j < PART_N / PIECE; j++)
            of_b[j] = ldmatrix_transposed(&slice->b[step + y][left + j * PIECE + x]);
#pragma unroll
        for (int i = 0; i < PART_M / PIECE; i++) {
            const Fragment of_a = ldmatrix(&slice->a[top + i * PIECE + y][step + x]);
#pragma unroll
            for (int j = 0; j < PART_N / CHUNK; j++)
                mma(sums[i][j], of_a, of_b[j / 2], j % 2);
        }
    }
}

// Stores what lies within c of a warp's part, which starts at (top, left) of c.
__device__ void store_sums(Sums sums, int top, int left, int m, int n, float *c)
{
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int i = 0; i < PART_M / PIECE; i++)
#pragma unroll
        for (int j = 0; j < PART_N / CHUNK; j++) {
            const int row = top + i * PIECE + lane / 4, column = left + j * CHUNK + lane % 4 * 2;
            if (row < m && column < n) {
                *(float2 *)&c[row * n + column] = {sums[i][j][0], sums[i][j][1]};
                *(float2 *)&c[(row + CHUNK) * n + column] = {sums[i][j][2], sums[i][j][3]};
            }
        }
}

// Launch: one block of THREADS threads for each tile, all along the grid's x. The bounds leave
//         registers for two blocks on an SM.
__global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int across = ceil_div(n, TILE), warp = threadIdx.x / WARP;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    const int part_top = warp / (TILE / PART_N) * PART_M;
    const int part_left = warp % (TILE / PART_N) * PART_N;
    Sums sums = {};

    __shared__ Slice stages[2];
    load_cells<TILE, DEPTH>(stages[0].a, a, m, k, top, 0);
    load_cells<DEPTH, TILE>(stages[0].b, b, k, n, 0, left);
    __pipeline_commit();
    for (int depth = 0, stage = 0; depth < k; depth += DEPTH, stage ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads(); // Everyone's copies have landed, and the other stage is read to its end.
        if (depth + DEPTH < k) {
            load_cells<TILE, DEPTH>(stages[stage ^ 1].a, a, m, k, top, depth + DEPTH);
            load_cells<DEPTH, TILE>(stages[stage ^ 1].b, b, k, n, depth + DEPTH, left);
            __pipeline_commit();
        }
        multiply_slice(sums, &stages[stage], part_top, part_left);
    }

    store_sums(sums, top + part_top, left + part_left, m, n, c);
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int pieces = m / PIECE * (n / PIECE), tiles = ceil_div(m, TILE) * ceil_div(n, TILE);
    if (m == PIECE || n == PIECE) // Seven eighths of each tile would be empty.
        multiply_pieces<<<ceil_div(pieces, WARPS), THREADS>>>(a, b, m, n, k, c);
    else
        multiply_tiles<<<tiles, THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
