// A thread makes RUN neighbouring results in each pass, so a load from shared memory serves up to
// RUN products. The radius sizes loops that must unroll, so each has a kernel of its own.
#include "image.cuh"

enum { RUN = TILE / WARPS };

// The results for first[0] and the next ones, whose inputs lie `pitch` apart.
template <int RADIUS> static __device__ void blur_run(const float *first, int pitch, float *sums)
{
    float window[RUN + 2 * RADIUS];
#pragma unroll
    for (int i = 0; i < RUN + 2 * RADIUS; i++)
        window[i] = first[i * pitch];
#pragma unroll
    for (int i = 0; i < RUN; i++)
#pragma unroll
        for (int tap = 0; tap <= 2 * RADIUS; tap++)
            sums[i] += constant_weights[tap] * window[i + tap];
}

template <int RADIUS> static __global__ void blur_tiles(Image image, float *out)
{
    // Going across, a warp's lanes have a row each. Odd pitches put those in different banks.
    constexpr int SIDE = TILE + 2 * RADIUS, THREADS = TILE * WARPS;
    __shared__ float tile[SIDE][SIDE + 1], across[SIDE][TILE + 1];
    const int2 corner = corner_of_block(image);
    const int thread = threadIdx.y * TILE + threadIdx.x;
#pragma unroll
    for (int first = 0; first < SIDE * SIDE; first += THREADS) {
        const int x = (first + thread) % SIDE, y = (first + thread) / SIDE;
        if (y < SIDE)
            tile[y][x] = pixel_at(image, corner, x - RADIUS, y - RADIUS);
    }
    __syncthreads(); // The tile is written before it is read.
    for (int run = thread; run < SIDE * (TILE / RUN); run += THREADS) {
        const int x = run / SIDE * RUN, y = run % SIDE;
        float sums[RUN] = {};
        blur_run<RADIUS>(&tile[y][x], 1, sums);
        for (int i = 0; i < RUN; i++)
            across[y][x + i] = sums[i];
    }
    __syncthreads(); // Every row is blurred before the columns are.
    float sums[RUN] = {};
    blur_run<RADIUS>(&across[threadIdx.y * RUN][threadIdx.x], TILE + 1, sums);
    for (int i = 0; i < RUN; i++)
        store_pixel(out, image, corner, threadIdx.x, threadIdx.y * RUN + i, sums[i]);
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    static void (*const kernels[MAX_RADIUS])(Image, float *) = {
        blur_tiles<1>, blur_tiles<2>, blur_tiles<3>, blur_tiles<4>,
        blur_tiles<5>, blur_tiles<6>, blur_tiles<7>, blur_tiles<8>,
    };
    const Image image = {in, width, height};
    set_constant_weights(weights, radius);
    kernels[radius - 1]<<<tiles_of(image), dim3(TILE, WARPS)>>>(image, out);
    CUDA_CHECK(cudaGetLastError());
}
