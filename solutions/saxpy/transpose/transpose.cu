// Matrix transpose. The contract is in transpose.h, the handout in handouts/transpose.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "transpose.h"

enum { TILE = 32, WARPS = 8 };

// Moves one tile of TILE x TILE cells, or what the matrix has of it.
// Launch: one block of TILE x WARPS threads for each tile, all along the grid's x.
// Check:  make check, and then make profile
__global__ void transpose_tiles(const float *in, int rows, int columns, float *out)
{
    const int across = ceil_div(columns, TILE), x = threadIdx.x;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;

    // The spare column puts the 32 cells of a column in 32 different banks.
    __shared__ float tile[TILE][TILE + 1];
    for (int turn = 0; turn < TILE / WARPS; turn++) {
        const int y = turn * WARPS + threadIdx.y;
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    }

    __syncthreads(); // The tile's rows are written before its columns are read.
    for (int turn = 0; turn < TILE / WARPS; turn++) {
        const int y = turn * WARPS + threadIdx.y;
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
    }
}

void transpose(const float *in, int rows, int columns, float *out)
{
    const int tiles = ceil_div(rows, TILE) * ceil_div(columns, TILE);
    transpose_tiles<<<tiles, dim3(TILE, WARPS)>>>(in, rows, columns, out);
    CUDA_CHECK(cudaGetLastError());
}
