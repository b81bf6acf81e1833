// A matrix of 64 MB times a vector.
#include "corpus.h"

enum { ROWS = 8192, COLUMNS = 2048, BLOCK = 256 };

__global__ void gemv_thread_per_row(const float *a, const float *x, int columns, float *y)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < columns; k++)
        sum += a[row * columns + k] * x[k];
    y[row] = sum;
}

__global__ void gemv_block_per_row(const float *a, const float *x, int columns, float *y)
{
    __shared__ float sums[BLOCK];
    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += BLOCK)
        sum += a[blockIdx.x * columns + k] * x[k];
    sums[threadIdx.x] = sum;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        y[blockIdx.x] = sums[0];
}

__global__ void gemv_warp_per_row(const float *a, const float *x, int columns, float *y)
{
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = lane; k < columns; k += 32)
        sum += a[row * columns + k] * x[k];
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] = sum;
}

__global__ void gemv_vectors(const float4 *a, const float4 *x, float *y)
{
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = 0; k < COLUMNS / 4; k += 32) {
        const float4 u = a[row * (COLUMNS / 4) + k + lane], v = x[k + lane];
        sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    }
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] = sum;
}

int main(void)
{
    const float *d_a = random_reals(ROWS * COLUMNS), *d_x = random_reals(COLUMNS);
    Output<float> out = output<float>(ROWS, 1e-4);
    gemv_thread_per_row<<<ROWS / 128, 128>>>(d_a, d_x, COLUMNS, out.d);
    AGREE(out);
    gemv_block_per_row<<<ROWS, BLOCK>>>(d_a, d_x, COLUMNS, out.d);
    AGREE(out);
    gemv_warp_per_row<<<ROWS * 32 / BLOCK, BLOCK>>>(d_a, d_x, COLUMNS, out.d);
    AGREE(out);
    gemv_vectors<<<ROWS * 32 / BLOCK, BLOCK>>>((const float4 *)d_a, (const float4 *)d_x, out.d);
    AGREE(out);
    return finish();
}
