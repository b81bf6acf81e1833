// Turns a picture about its centre, with bilinear sampling. Reads run at a slant to the rows.
#include "corpus.h"

enum { WIDTH = 1600, HEIGHT = 1200, STRIP = 4 };
#define ANGLE 1.0f

// A place outside the picture takes the nearest edge.
static __device__ void sample(const float *in, int x, int y, float cosine, float sine, float *out)
{
    const float dx = x - WIDTH / 2, dy = y - HEIGHT / 2;
    const float u = fminf(fmaxf(WIDTH / 2 + dx * cosine + dy * sine, 0), WIDTH - 1);
    const float v = fminf(fmaxf(HEIGHT / 2 - dx * sine + dy * cosine, 0), HEIGHT - 1);
    const int left = min((int)u, WIDTH - 2), top = min((int)v, HEIGHT - 2);
    const float *corner = in + top * WIDTH + left;
    const float upper = corner[0] + (u - left) * (corner[1] - corner[0]);
    const float lower = corner[WIDTH] + (u - left) * (corner[WIDTH + 1] - corner[WIDTH]);
    out[y * WIDTH + x] = upper + (v - top) * (lower - upper);
}

__global__ void rotate_thread_per_column(const float *in, float cosine, float sine, float *out)
{
    for (int y = blockIdx.y; y < HEIGHT; y += gridDim.y)
        sample(in, blockIdx.x * blockDim.x + threadIdx.x, y, cosine, sine, out);
}

__global__ void rotate_double_sines(const float *in, double angle, float *out)
{
    sample(in, blockIdx.x * 16 + threadIdx.x, blockIdx.y * 16 + threadIdx.y, (float)cos(angle),
           (float)sin(angle), out);
}

__global__ void rotate_flat(const float *in, float cosine, float sine, float *out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    sample(in, i % WIDTH, i / WIDTH, cosine, sine, out);
}

__global__ void rotate_tiles(const float *__restrict__ in, float cosine, float sine,
                             float *__restrict__ out)
{
    for (int k = 0; k < STRIP; k++)
        sample(in, (blockIdx.x * STRIP + k) * 8 + threadIdx.x, blockIdx.y * 16 + threadIdx.y,
               cosine, sine, out);
}

int main(void)
{
    const float *d_in = random_reals(WIDTH * HEIGHT);
    const float cosine = cosf(ANGLE), sine = sinf(ANGLE);
    Output<float> out = output<float>(WIDTH * HEIGHT, 2e-3);
    rotate_thread_per_column<<<dim3(WIDTH / 64, 4), 64>>>(d_in, cosine, sine, out.d);
    AGREE(out);
    rotate_double_sines<<<dim3(WIDTH / 16, HEIGHT / 16), dim3(16, 16)>>>(d_in, ANGLE, out.d);
    AGREE(out);
    rotate_flat<<<WIDTH * HEIGHT / 256, 256>>>(d_in, cosine, sine, out.d);
    AGREE(out);
    rotate_tiles<<<dim3(WIDTH / 8 / STRIP, HEIGHT / 16), dim3(8, 16)>>>(d_in, cosine, sine, out.d);
    AGREE(out);
    return finish();
}
