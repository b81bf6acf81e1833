// Gives each row a mean of 0 and a variance of 1.
#include "corpus.h"

enum { ROWS = 8192, WIDTH = 768, BLOCK = 256 };
#define EPSILON 1e-5f

__global__ void norm_thread_per_row(const float *in, int width, float *out)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * width;
    float mean = 0, variance = 0;
    for (int k = 0; k < width; k++)
        mean += in[first + k];
    mean /= width;
    for (int k = 0; k < width; k++)
        variance += (in[first + k] - mean) * (in[first + k] - mean);
    for (int k = 0; k < width; k++)
        out[first + k] = (in[first + k] - mean) / sqrtf(variance / width + EPSILON);
}

static __device__ float block_sum(float value)
{
    __shared__ float sums[BLOCK];
    __syncthreads();
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    return sums[0];
}

__global__ void norm_block_per_row(const float *in, int width, float *out)
{
    const float *row = in + blockIdx.x * width;
    float sum = 0, squares = 0;
    for (int k = threadIdx.x; k < width; k += BLOCK)
        sum += row[k];
    const float mean = block_sum(sum) / width;
    for (int k = threadIdx.x; k < width; k += BLOCK)
        squares += (row[k] - mean) * (row[k] - mean);
    const float scale = rsqrtf(block_sum(squares) / width + EPSILON);
    for (int k = threadIdx.x; k < width; k += BLOCK)
        out[blockIdx.x * width + k] = (row[k] - mean) * scale;
}

__global__ void norm_warp_in_registers(const float *in, float *out)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) / 32 * WIDTH + threadIdx.x % 32;
    float values[WIDTH / 32], sum = 0, squares = 0;
    for (int k = 0; k < WIDTH / 32; k++) {
        values[k] = in[first + 32 * k];
        sum += values[k];
    }
    const float mean = warp_sum(sum) / WIDTH;
    for (int k = 0; k < WIDTH / 32; k++)
        squares += (values[k] - mean) * (values[k] - mean);
    const float scale = rsqrtf(warp_sum(squares) / WIDTH + EPSILON);
    for (int k = 0; k < WIDTH / 32; k++)
        out[first + 32 * k] = (values[k] - mean) * scale;
}

int main(void)
{
    const float *d_in = random_reals(ROWS * WIDTH);
    Output<float> out = output<float>(ROWS * WIDTH, 1e-4);
    norm_thread_per_row<<<ROWS / 64, 64>>>(d_in, WIDTH, out.d);
    AGREE(out);
    norm_block_per_row<<<ROWS, BLOCK>>>(d_in, WIDTH, out.d);
    AGREE(out);
    norm_warp_in_registers<<<ROWS * 32 / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
