// A separable blur. The contract is in blur.h, the handout in handouts/blur.md.
// Delete each TODO comment when you have done it.
#include "blur.h"
#include "lab.h"

enum { TILE = 32, WARPS = 8 };
enum { MAX_SIDE = TILE + 2 * MAX_RADIUS }; // Of a tile with its halo.

__constant__ float constant_weights[2 * MAX_RADIUS + 1];

// The pixel at (x, y), or the nearest one within the image.
// Example: in the image [1 2 3], x from -2 to 4 -> [1 1 1 2 3 3 3].
__device__ float pixel_at(const float *in, int width, int height, int x, int y)
{
    return in[max(0, min(y, height - 1)) * width + max(0, min(x, width - 1))];
}

// Makes one tile of TILE x TILE pixels, or what the image has of it.
// Launch: one block of TILE x WARPS threads for each tile, all along the grid's x.
// Check:  make check, and then make profile
__global__ void blur_tiles(const float *in, int width, int height, int radius, float *out)
{
    const int tiles_across = ceil_div(width, TILE), x = threadIdx.x;
    const int top = blockIdx.x / tiles_across * TILE, left = blockIdx.x % tiles_across * TILE;

    __shared__ float tile[MAX_SIDE][MAX_SIDE];
    const int side = TILE + 2 * radius;
    for (int y = threadIdx.y; y < side; y += WARPS)
        for (int i = x; i < side; i += TILE)
            tile[y][i] = pixel_at(in, width, height, left + i - radius, top + y - radius);
    __syncthreads(); // The tile is written before it is read.

    // The halo's rows too, since the pass down reads them.
    __shared__ float across[MAX_SIDE][TILE];
    for (int y = threadIdx.y; y < side; y += WARPS) {
        float sum = 0;
        for (int j = 0; j <= 2 * radius; j++)
            sum += constant_weights[j] * tile[y][x + j];
        across[y][x] = sum;
    }
    __syncthreads(); // Every row is blurred before the columns are.

    for (int y = threadIdx.y; y < TILE; y += WARPS) {
        float sum = 0;
        for (int i = 0; i <= 2 * radius; i++)
            sum += constant_weights[i] * across[y + i][x];
        if (top + y < height && left + x < width)
            out[(top + y) * width + left + x] = sum;
    }
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    const size_t bytes = (2 * radius + 1) * sizeof *weights;
    CUDA_CHECK(
        cudaMemcpyToSymbolAsync(constant_weights, weights, bytes, 0, cudaMemcpyDeviceToDevice));
    const int tiles = ceil_div(width, TILE) * ceil_div(height, TILE);
    blur_tiles<<<tiles, dim3(TILE, WARPS)>>>(in, width, height, radius, out);
    CUDA_CHECK(cudaGetLastError());
}
