// A fixed grid, in which each warp takes tile after tile by itself. In place of padding, a tile's
// columns are permuted by its row.
#include "lab.h"
#include "transpose.h"

enum { WARP = 32, WARPS = 4, MOST_BLOCKS = 2048 };

__global__ void turn_by_warps(const float *in, int rows, int columns, int tiles, float *out)
{
    __shared__ float of_warp[WARPS][WARP][WARP];
    float(*cells)[WARP] = of_warp[threadIdx.x / WARP];
    const int lane = threadIdx.x % WARP, down = ceil_div(rows, WARP);
    for (int t = blockIdx.x * WARPS + threadIdx.x / WARP; t < tiles; t += gridDim.x * WARPS) {
        const int first_row = t % down * WARP, first_column = t / down * WARP;
        const int height = min(WARP, rows - first_row), width = min(WARP, columns - first_column);
        for (int r = 0; r < height && lane < width; r++)
            cells[r][lane ^ r] = in[(first_row + r) * columns + first_column + lane];
        __syncwarp(); // The tile is written before it is read.
        for (int c = 0; c < width && lane < height; c++)
            out[(first_column + c) * rows + first_row + lane] = cells[lane][c ^ lane];
        __syncwarp(); // It is read before the next is written.
    }
}

void transpose(const float *in, int rows, int columns, float *out)
{
    const int tiles = ceil_div(rows, WARP) * ceil_div(columns, WARP);
    const int blocks = min(ceil_div(tiles, WARPS), (int)MOST_BLOCKS);
    turn_by_warps<<<blocks, WARPS * WARP>>>(in, rows, columns, tiles, out);
    CUDA_CHECK(cudaGetLastError());
}
