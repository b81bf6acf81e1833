// The sum of each column of a row-major matrix.
#include "corpus.h"

enum { ROWS = 2048, COLUMNS = 4096, BLOCK = 256, SLICE = 64 };

__global__ void columns_thread_each(const float *in, int rows, int columns, float *sums)
{
    const int column = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int row = 0; row < rows; row++)
        sum += in[row * columns + column];
    sums[column] = sum;
}

__global__ void columns_warp_each(const float *in, int rows, int columns, float *sums)
{
    const int column = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int row = lane; row < rows; row += 32)
        sum += in[row * columns + column];
    sum = warp_sum(sum);
    if (lane == 0)
        sums[column] = sum;
}

__global__ void columns_atomic_each(const float *in, int columns, float *sums)
{
    const int column = blockIdx.x * BLOCK + threadIdx.x;
    atomicAdd(&sums[column], in[blockIdx.y * columns + column]);
}

__global__ void columns_slices(const float *in, int columns, float *sums)
{
    const int column = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int row = 0; row < SLICE; row++)
        sum += in[(blockIdx.y * SLICE + row) * columns + column];
    atomicAdd(&sums[column], sum);
}

int main(void)
{
    const float *d_in = random_reals(ROWS * COLUMNS);
    Output<float> out = output<float>(COLUMNS, 1e-4);
    columns_thread_each<<<COLUMNS / BLOCK, BLOCK>>>(d_in, ROWS, COLUMNS, out.d);
    AGREE(out);
    columns_warp_each<<<COLUMNS * 32 / BLOCK, BLOCK>>>(d_in, ROWS, COLUMNS, out.d);
    AGREE(out);
    columns_atomic_each<<<dim3(COLUMNS / BLOCK, ROWS), BLOCK>>>(d_in, COLUMNS, out.d);
    AGREE(out);
    columns_slices<<<dim3(COLUMNS / BLOCK, ROWS / SLICE), BLOCK>>>(d_in, COLUMNS, out.d);
    AGREE(out);
    return finish();
}
