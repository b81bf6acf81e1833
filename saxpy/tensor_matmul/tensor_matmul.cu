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
    // TODO(1): Find this warp's piece, and make it with wmma (about 14 lines).
    //          Some warps have none.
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
    // TODO(2): In part 2, copy this thread's chunks, 16 bytes at a time (about 9 lines).
}

// Adds the slice's terms to a warp's part, which starts at (top, left) of the tile.
__device__ void multiply_slice(Sums sums, const Slice *slice, int top, int left)
{
    // TODO(3): In part 2, load fragments and multiply them (about 12 lines).
    //          Load none twice.
}

// Stores what lies within c of a warp's part, which starts at (top, left) of c.
__device__ void store_sums(Sums sums, int top, int left, int m, int n, float *c)
{
    // TODO(4): In part 2, find the place of each of this lane's sums (about 9 lines).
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

    // TODO(5): Load and multiply slice after slice (about 8 lines in part 2, and 14 in part 3).

    store_sums(sums, top + part_top, left + part_left, m, n, c);
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    // TODO(6): Launch, and ask how it went (about 3 lines).
    //          From part 2 on, keep the first kernel for thin products, or delete it.
}
