// Turns each row of scores into probabilities.
#include "corpus.h"

enum { ROWS = 3000, WIDTH = 1024, BLOCK = 128 };

__global__ void softmax_thread_per_row(const float *in, int rows, int width, float *out)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float top = -INFINITY, sum = 0;
    for (int k = 0; k < width; k++)
        top = fmaxf(top, in[row * width + k]);
    for (int k = 0; k < width; k++)
        sum += expf(in[row * width + k] - top);
    for (int k = 0; k < width; k++)
        out[row * width + k] = expf(in[row * width + k] - top) / sum;
}

__global__ void softmax_block_per_row(const float *in, int width, float *out)
{
    __shared__ float tops[BLOCK], sums[BLOCK];
    const int t = threadIdx.x, first = blockIdx.x * width;
    float top = -INFINITY, sum = 0;
    for (int k = t; k < width; k += BLOCK)
        top = fmaxf(top, in[first + k]);
    tops[t] = top;
    __syncthreads();
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (t < half)
            tops[t] = fmaxf(tops[t], tops[t + half]);
        __syncthreads();
    }
    for (int k = t; k < width; k += BLOCK) {
        out[first + k] = expf(in[first + k] - tops[0]);
        sum += out[first + k];
    }
    sums[t] = sum;
    __syncthreads();
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (t < half)
            sums[t] += sums[t + half];
        __syncthreads();
    }
    for (int k = t; k < width; k += BLOCK)
        out[first + k] /= sums[0];
}

static __device__ float warp_max(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value = fmaxf(value, __shfl_xor_sync(FULL_WARP, value, offset));
    return value;
}

__global__ void softmax_online(const float *in, int width, float *out)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) / 32 * width, lane = threadIdx.x % 32;
    float top = -INFINITY, sum = 0;
    for (int k = lane; k < width; k += 32) {
        const float score = in[first + k], higher = fmaxf(top, score);
        sum = sum * expf(top - higher) + expf(score - higher);
        top = higher;
    }
    const float row_top = warp_max(top), scale = 1 / warp_sum(sum * expf(top - row_top));
    for (int k = lane; k < width; k += 32)
        out[first + k] = expf(in[first + k] - row_top) * scale;
}

__global__ void softmax_in_registers(const float *in, float *out)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) / 32 * WIDTH + threadIdx.x % 32;
    float values[WIDTH / 32], top = -INFINITY, sum = 0;
    for (int k = 0; k < WIDTH / 32; k++) {
        values[k] = in[first + 32 * k];
        top = fmaxf(top, values[k]);
    }
    top = warp_max(top);
    for (int k = 0; k < WIDTH / 32; k++) {
        values[k] = __expf(values[k] - top);
        sum += values[k];
    }
    const float scale = 1 / warp_sum(sum);
    for (int k = 0; k < WIDTH / 32; k++)
        out[first + 32 * k] = values[k] * scale;
}

int main(void)
{
    const float *d_in = random_reals(ROWS * WIDTH, -4, 4);
    Output<float> out = output<float>(ROWS * WIDTH, 1e-6);
    softmax_thread_per_row<<<blocks_for(ROWS, 32), 32>>>(d_in, ROWS, WIDTH, out.d);
    AGREE(out);
    softmax_block_per_row<<<ROWS, BLOCK>>>(d_in, WIDTH, out.d);
    AGREE(out);
    softmax_online<<<ROWS * 32 / BLOCK, BLOCK>>>(d_in, WIDTH, out.d);
    AGREE(out);
    softmax_in_registers<<<ROWS * 32 / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
