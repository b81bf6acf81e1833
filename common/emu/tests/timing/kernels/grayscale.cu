// Three bytes of colour to one of grey, over a picture of 3840 x 2160.
#include "corpus.h"

enum { WIDTH = 3840, HEIGHT = 2160, N = WIDTH * HEIGHT, TILE = 16, BLOCK = 256 };

static __device__ unsigned grey(unsigned red, unsigned green, unsigned blue)
{
    return (77 * red + 150 * green + 29 * blue) >> 8;
}

__global__ void grey_down_columns(const unsigned char *rgb, unsigned char *out)
{
    const int i = (blockIdx.x * TILE + threadIdx.x) * WIDTH + blockIdx.y * TILE + threadIdx.y;
    out[i] = grey(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

__global__ void grey_double_weights(const unsigned char *rgb, unsigned char *out)
{
    const int i = (blockIdx.y * TILE + threadIdx.y) * WIDTH + blockIdx.x * TILE + threadIdx.x;
    out[i] = 0.30078125 * rgb[3 * i] + 0.5859375 * rgb[3 * i + 1] + 0.11328125 * rgb[3 * i + 2];
}

__global__ void grey_flat(const unsigned char *rgb, unsigned char *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = grey(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

__global__ void grey_four_pixels(const uchar4 *rgb, uchar4 *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const uchar4 a = rgb[3 * i], b = rgb[3 * i + 1], c = rgb[3 * i + 2];
    out[i] = make_uchar4(grey(a.x, a.y, a.z), grey(a.w, b.x, b.y), grey(b.z, b.w, c.x),
                         grey(c.y, c.z, c.w));
}

int main(void)
{
    const unsigned char *d_rgb = random_integers<unsigned char>(3 * N, 256);
    Output<unsigned char> out = output<unsigned char>(N);
    grey_down_columns<<<dim3(HEIGHT / TILE, WIDTH / TILE), dim3(TILE, TILE)>>>(d_rgb, out.d);
    AGREE(out);
    grey_double_weights<<<dim3(WIDTH / TILE, HEIGHT / TILE), dim3(TILE, TILE)>>>(d_rgb, out.d);
    AGREE(out);
    grey_flat<<<N / BLOCK, BLOCK>>>(d_rgb, out.d);
    AGREE(out);
    grey_four_pixels<<<N / BLOCK / 4, BLOCK>>>((const uchar4 *)d_rgb, (uchar4 *)out.d);
    AGREE(out);
    return finish();
}
