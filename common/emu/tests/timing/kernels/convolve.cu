// A 7 x 7 filter over a picture that has a border of zeros.
#include "corpus.h"

enum {
    SIDE = 1024,
    RADIUS = 3,
    WIDTH = 2 * RADIUS + 1,
    TILE = 16,
    SPAN = TILE + 2 * RADIUS,
    TALL = 8
};

static __constant__ float filter[WIDTH * WIDTH];

static __device__ float pixel(const float *in, int x, int y)
{
    return x >= 0 && x < SIDE && y >= 0 && y < SIDE ? in[y * SIDE + x] : 0;
}

__global__ void convolve_global(const float *in, const float *weights, int radius, float *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum +=
                pixel(in, x + dx, y + dy) * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
    out[y * SIDE + x] = sum;
}

__global__ void convolve_constant(const float *in, float *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    float sum = 0;
    for (int row = 0; row < WIDTH; row++)
        for (int column = 0; column < WIDTH; column++)
            sum += pixel(in, x + column - RADIUS, y + row - RADIUS) * filter[row * WIDTH + column];
    out[y * SIDE + x] = sum;
}

__global__ void convolve_shared(const float *in, float *out)
{
    __shared__ float tile[SPAN][SPAN];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int i = threadIdx.y * TILE + threadIdx.x; i < SPAN * SPAN; i += TILE * TILE)
        tile[i / SPAN][i % SPAN] = pixel(in, left + i % SPAN - RADIUS, top + i / SPAN - RADIUS);
    __syncthreads();
    float sum = 0;
    for (int row = 0; row < WIDTH; row++)
        for (int column = 0; column < WIDTH; column++)
            sum += tile[threadIdx.y + row][threadIdx.x + column] * filter[row * WIDTH + column];
    out[(top + threadIdx.y) * SIDE + left + threadIdx.x] = sum;
}

__global__ void convolve_registers(const float *in, float *out)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * TALL;
    float sums[TALL] = {0};
#pragma unroll
    for (int row = 0; row < TALL + 2 * RADIUS; row++)
#pragma unroll
        for (int column = 0; column < WIDTH; column++) {
            const float value = pixel(in, x + column - RADIUS, top + row - RADIUS);
#pragma unroll
            for (int k = 0; k < TALL; k++)
                if (row - k >= 0 && row - k < WIDTH)
                    sums[k] += value * filter[(row - k) * WIDTH + column];
        }
    for (int k = 0; k < TALL; k++)
        out[(top + k) * SIDE + x] = sums[k];
}

int main(void)
{
    const float *d_in = random_reals(SIDE * SIDE), *d_weights = random_reals(WIDTH * WIDTH);
    require(cudaMemcpyToSymbol(filter, d_weights, sizeof filter, 0, cudaMemcpyDeviceToDevice));
    const dim3 grid(SIDE / TILE, SIDE / TILE), block(TILE, TILE);
    Output<float> out = output<float>(SIDE * SIDE, 1e-5);
    convolve_global<<<grid, block>>>(d_in, d_weights, RADIUS, out.d);
    AGREE(out);
    convolve_constant<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    convolve_shared<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    convolve_registers<<<dim3(SIDE / 128, SIDE / TALL), 128>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
