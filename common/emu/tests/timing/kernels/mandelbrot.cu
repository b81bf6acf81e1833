// Escape times: neighbouring pixels take very different numbers of steps.
#include "corpus.h"

enum { SIDE = 768, LIMIT = 128, TILE = 16 };

// The intrinsics round the same way wherever this is inlined, so the variants agree exactly.
static __device__ int escape_time(int x, int y)
{
    const float re = __fmaf_rn(x, 3.0f / SIDE, -2), im = __fmaf_rn(y, 3.0f / SIDE, -1.5f);
    float a = 0, b = 0;
    int steps = 0;
    for (; steps < LIMIT && __fmaf_rn(a, a, __fmul_rn(b, b)) <= 4; steps++) {
        const float next = __fmaf_rn(a, a, __fmaf_rn(-b, b, re));
        b = __fmaf_rn(2 * a, b, im);
        a = next;
    }
    return steps;
}

__global__ void mandelbrot_strips(int *out)
{
    for (int y = blockIdx.x * 24; y < blockIdx.x * 24 + 24; y++)
        out[y * SIDE + threadIdx.x] = escape_time(threadIdx.x, y);
}

__global__ void mandelbrot_chunks(int *out)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 16;
    for (int i = first; i < first + 16; i++)
        out[i] = escape_time(i % SIDE, i / SIDE);
}

__global__ void mandelbrot_blocks_of_16(int *out)
{
    const int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    out[y * SIDE + x] = escape_time(x, y);
}

__global__ void mandelbrot_tiles(int *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    out[y * SIDE + x] = escape_time(x, y);
}

int main(void)
{
    Output<int> out = output<int>(SIDE * SIDE);
    mandelbrot_strips<<<SIDE / 24, SIDE>>>(out.d);
    AGREE(out);
    mandelbrot_chunks<<<SIDE * SIDE / 16 / 128, 128>>>(out.d);
    AGREE(out);
    mandelbrot_blocks_of_16<<<dim3(SIDE / 4, SIDE / 4), dim3(4, 4)>>>(out.d);
    AGREE(out);
    mandelbrot_tiles<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(out.d);
    AGREE(out);
    return finish();
}
