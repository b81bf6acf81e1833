// A 5 x 5 median filter over a picture that comes with its border.
#include "corpus.h"

enum { WIDTH = 512, HEIGHT = 320, SIDE = 5, PITCH = WIDTH + SIDE - 1 };
enum { AREA = SIDE * SIDE, MIDDLE = AREA / 2 };

typedef unsigned char Pixel;

// Returns the index of this thread's output.
static __device__ int load_window(const Pixel *in, int *window)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
#pragma unroll
    for (int k = 0; k < AREA; k++)
        window[k] = in[(y + k / SIDE) * PITCH + x + k % SIDE];
    return y * WIDTH + x;
}

__global__ void median_insertion_sort(const Pixel *in, Pixel *out)
{
    int window[AREA];
    const int i = load_window(in, window);
    for (int k = 1; k < AREA; k++) {
        const int value = window[k];
        int hole = k;
        for (; hole > 0 && window[hole - 1] > value; hole--)
            window[hole] = window[hole - 1];
        window[hole] = value;
    }
    out[i] = window[MIDDLE];
}

__global__ void median_by_counting(const Pixel *in, Pixel *out)
{
    int window[AREA];
    const int i = load_window(in, window);
    for (int k = 0; k < AREA; k++) {
        int below = 0, above = 0;
        for (int other = 0; other < AREA; other++) {
            below += window[other] < window[k];
            above += window[other] > window[k];
        }
        if (below <= MIDDLE && above <= MIDDLE) {
            out[i] = window[k];
            return;
        }
    }
}

__global__ void median_bit_by_bit(const Pixel *in, Pixel *out)
{
    int window[AREA], median = 0;
    const int i = load_window(in, window);
    for (int bit = 128; bit > 0; bit /= 2) {
        int below = 0;
        for (int k = 0; k < AREA; k++)
            below += window[k] < median + bit;
        if (below <= MIDDLE)
            median += bit;
    }
    out[i] = median;
}

__global__ void median_min_max(const Pixel *in, Pixel *out)
{
    int window[AREA];
    const int i = load_window(in, window);
#pragma unroll
    for (int k = 0; k <= MIDDLE; k++)
#pragma unroll
        for (int other = k + 1; other < AREA; other++) {
            const int low = min(window[k], window[other]);
            window[other] = max(window[k], window[other]);
            window[k] = low;
        }
    out[i] = window[MIDDLE];
}

int main(void)
{
    const Pixel *d_in = random_integers<Pixel>(PITCH * (HEIGHT + SIDE - 1), 256);
    const dim3 grid(WIDTH / 16, HEIGHT / 16), block(16, 16);
    Output<Pixel> out = output<Pixel>(WIDTH * HEIGHT);
    median_insertion_sort<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    median_by_counting<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    median_bit_by_bit<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    median_min_max<<<grid, block>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
