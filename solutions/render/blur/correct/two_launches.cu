// Down and then across, a launch for each, through an image in scratch memory that it keeps. The
// weights come back to the host, to be passed as an argument.
#include "blur.h"
#include "lab.h"

enum { THREADS = 128 };

typedef struct {
    float at[2 * MAX_RADIUS + 1];
} Weights;

// Launch: a row of blocks for each row of the image.
__global__ void blur_one_way(const float *from, int width, int height, Weights weights, int radius,
                             bool down, float *to)
{
    const int x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y;
    if (x >= width)
        return;
    float sum = 0;
    for (int step = -radius; step <= radius; step++) {
        const int row = down ? min(max(y + step, 0), height - 1) : y;
        const int column = down ? x : min(max(x + step, 0), width - 1);
        sum += weights.at[radius + step] * from[row * width + column];
    }
    to[y * width + x] = sum;
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    static float *d_between;
    static int room;
    if (width * height > room) {
        room = width * height;
        CUDA_CHECK(cudaFree(d_between));
        CUDA_CHECK(cudaMalloc(&d_between, sizeof(float) * room));
    }
    Weights copy = {};
    CUDA_CHECK(cudaMemcpy(&copy, weights, sizeof(float) * (2 * radius + 1), cudaMemcpyDefault));
    const dim3 grid(ceil_div(width, THREADS), height);
    blur_one_way<<<grid, THREADS>>>(in, width, height, copy, radius, true, d_between);
    blur_one_way<<<grid, THREADS>>>(d_between, width, height, copy, radius, false, out);
    CUDA_CHECK(cudaGetLastError());
}
