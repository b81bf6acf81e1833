// Gathers rows of 64 floats from a table of 64 MB.
#include "corpus.h"

enum { TABLE_ROWS = 1 << 18, WIDTH = 64, LOOKUPS = 1 << 17, BLOCK = 256 };

__global__ void embed_thread_per_row(const float *table, const int *rows, int width, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    for (int k = 0; k < width; k++)
        out[i * width + k] = table[rows[i] * width + k];
}

__global__ void embed_block_per_row(const float *table, const int *rows, float *out)
{
    out[blockIdx.x * WIDTH + threadIdx.x] = table[rows[blockIdx.x] * WIDTH + threadIdx.x];
}

__global__ void embed_thread_per_value(const float *table, const int *rows, int width, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = table[rows[i / width] * width + i % width];
}

__global__ void embed_vectors(const float4 *table, const int *rows, float4 *out)
{
    const unsigned i = blockIdx.x * BLOCK + threadIdx.x, per_row = WIDTH / 4;
    out[i] = table[rows[i / per_row] * per_row + i % per_row];
}

int main(void)
{
    const float *d_table = random_reals(TABLE_ROWS * WIDTH);
    const int *d_rows = random_integers(LOOKUPS, TABLE_ROWS);
    Output<float> out = output<float>(LOOKUPS * WIDTH);
    embed_thread_per_row<<<LOOKUPS / BLOCK, BLOCK>>>(d_table, d_rows, WIDTH, out.d);
    AGREE(out);
    embed_block_per_row<<<LOOKUPS, WIDTH>>>(d_table, d_rows, out.d);
    AGREE(out);
    embed_thread_per_value<<<LOOKUPS * WIDTH / BLOCK, BLOCK>>>(d_table, d_rows, WIDTH, out.d);
    AGREE(out);
    embed_vectors<<<LOOKUPS * WIDTH / 4 / BLOCK, BLOCK>>>((const float4 *)d_table, d_rows,
                                                          (float4 *)out.d);
    AGREE(out);
    return finish();
}
