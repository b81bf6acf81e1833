// What the rungs share: tiles, clamped reads, and the weights in constant memory.
#pragma once

#include "blur.h"
#include "lab.h"

enum { TILE = 32, WARPS = 8 };

typedef struct {
    const float *pixels;
    int width, height;
} Image;

static __constant__ float constant_weights[2 * MAX_RADIUS + 1];

static inline void set_constant_weights(const float *d_weights, int radius)
{
    CUDA_CHECK(cudaMemcpyToSymbolAsync(constant_weights, d_weights,
                                       (2 * radius + 1) * sizeof *d_weights, 0,
                                       cudaMemcpyDeviceToDevice));
}

// Each has a block of TILE x WARPS threads.
static inline int tiles_of(Image image)
{
    return ceil_div(image.width, TILE) * ceil_div(image.height, TILE);
}

static inline __device__ int2 corner_of_block(Image image)
{
    const int across = ceil_div(image.width, TILE);
    return make_int2(blockIdx.x % across * TILE, blockIdx.x / across * TILE);
}

// The pixel that lies (x, y) from the corner, or the nearest one within the image.
static inline __device__ float pixel_at(Image image, int2 corner, int x, int y)
{
    x = corner.x + max(-corner.x, min(x, image.width - 1 - corner.x));
    y = corner.y + max(-corner.y, min(y, image.height - 1 - corner.y));
    return image.pixels[y * image.width + x];
}

static inline __device__ void store_pixel(float *out, Image image, int2 corner, int x, int y,
                                          float value)
{
    if (corner.x + x < image.width && corner.y + y < image.height)
        out[(corner.y + y) * image.width + corner.x + x] = value;
}
