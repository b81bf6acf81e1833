// The host multiplies the weights out into a square, and a pixel is one long sum over that: the
// order that rounds most.
#include "blur.h"
#include "lab.h"

enum { SIDE = 16, MAX_TAPS = 2 * MAX_RADIUS + 1 };

__constant__ float square[MAX_TAPS * MAX_TAPS];

__global__ void apply_square(const float *in, int width, int height, int radius, float *out)
{
    const int x = blockIdx.x * SIDE + threadIdx.x, y = blockIdx.y * SIDE + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const float *product = square;
    float sum = 0;
    for (int row = y - radius; row <= y + radius; row++)
        for (int column = x - radius; column <= x + radius; column++) {
            const int nearest =
                min(max(row, 0), height - 1) * width + min(max(column, 0), width - 1);
            sum = __fadd_rn(sum, __fmul_rn(*product++, in[nearest]));
        }
    out[y * width + x] = sum;
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    const int taps = 2 * radius + 1;
    float line[MAX_TAPS], products[MAX_TAPS * MAX_TAPS];
    CUDA_CHECK(cudaMemcpy(line, weights, sizeof(float) * taps, cudaMemcpyDeviceToHost));
    for (int i = 0; i < taps * taps; i++)
        products[i] = line[i / taps] * line[i % taps];
    CUDA_CHECK(cudaMemcpyToSymbol(square, products, sizeof(float) * taps * taps));
    const dim3 grid(ceil_div(width, SIDE), ceil_div(height, SIDE));
    apply_square<<<grid, dim3(SIDE, SIDE)>>>(in, width, height, radius, out);
    CUDA_CHECK(cudaGetLastError());
}
