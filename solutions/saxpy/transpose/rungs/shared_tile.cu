// Loads and stores are both coalesced, but a column of the tile lies all in one bank.
#include "lab.h"
#include "transpose.h"

enum { TILE = 32, WARPS = 8 };

// Launch: one block of TILE x WARPS threads for each tile.
static __global__ void move_tiles(const float *in, int rows, int columns, float *out)
{
    __shared__ float tile[TILE][TILE];
    const int across = ceil_div(columns, TILE), lane = threadIdx.x, warp = threadIdx.y;
    const int top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    for (int i = 0; i < TILE; i += WARPS)
        if (top + warp + i < rows && left + lane < columns)
            tile[warp + i][lane] = in[(top + warp + i) * columns + left + lane];
    __syncthreads(); // The tile's rows are written before its columns are read.
    for (int i = 0; i < TILE; i += WARPS)
        if (left + warp + i < columns && top + lane < rows)
            out[(left + warp + i) * rows + top + lane] = tile[lane][warp + i];
}

void transpose(const float *in, int rows, int columns, float *out)
{
    const int tiles = ceil_div(rows, TILE) * ceil_div(columns, TILE);
    move_tiles<<<tiles, dim3(TILE, WARPS)>>>(in, rows, columns, out);
    CUDA_CHECK(cudaGetLastError());
}
