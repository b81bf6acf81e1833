// A block loads and clamps each pixel once, into shared memory, and the squares are read there.
#include "image.cuh"

enum { MAX_SIDE = TILE + 2 * MAX_RADIUS };

static __global__ void blur_tiles(Image image, int radius, float *out)
{
    const int2 corner = corner_of_block(image);
    __shared__ float tile[MAX_SIDE][MAX_SIDE];
    for (int y = threadIdx.y; y < TILE + 2 * radius; y += WARPS)
        for (int x = threadIdx.x; x < TILE + 2 * radius; x += TILE)
            tile[y][x] = pixel_at(image, corner, x - radius, y - radius);
    __syncthreads(); // The tile is written before it is read.
    for (int y = threadIdx.y; y < TILE; y += WARPS) {
        float sum = 0;
        for (int i = 0; i <= 2 * radius; i++) {
            float in_row = 0;
            for (int j = 0; j <= 2 * radius; j++)
                in_row += constant_weights[j] * tile[y + i][threadIdx.x + j];
            sum += constant_weights[i] * in_row;
        }
        store_pixel(out, image, corner, threadIdx.x, y, sum);
    }
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    const Image image = {in, width, height};
    set_constant_weights(weights, radius);
    blur_tiles<<<tiles_of(image), dim3(TILE, WARPS)>>>(image, radius, out);
    CUDA_CHECK(cudaGetLastError());
}
