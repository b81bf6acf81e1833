// Transposes a square matrix of 36 MB.
#include "corpus.h"

enum { SIDE = 3072, TILE = 32, ROWS = 8 };

__global__ void transpose_strided_writes(const float *in, float *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * ROWS + threadIdx.y;
    out[x * SIDE + y] = in[y * SIDE + x];
}

__global__ void transpose_strided_reads(const float *in, float *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * ROWS + threadIdx.y;
    out[y * SIDE + x] = in[x * SIDE + y];
}

template <int PITCH, int STEP> static __device__ void through_tile(const float *in, float *out)
{
    __shared__ float tile[TILE][PITCH];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int k = 0; k < TILE; k += STEP)
        tile[y + k][x] = in[(top + y + k) * SIDE + left + x];
    __syncthreads();
    for (int k = 0; k < TILE; k += STEP)
        out[(left + y + k) * SIDE + top + x] = tile[x][y + k];
}

__global__ void transpose_conflicts(const float *in, float *out)
{
    through_tile<TILE, ROWS>(in, out);
}

__global__ void transpose_blocks_of_1024(const float *in, float *out)
{
    through_tile<TILE + 1, TILE>(in, out);
}

__global__ void transpose_padded(const float *in, float *out)
{
    through_tile<TILE + 1, ROWS>(in, out);
}

int main(void)
{
    const float *d_in = random_reals(SIDE * SIDE);
    const dim3 strips(SIDE / TILE, SIDE / ROWS), tiles(SIDE / TILE, SIDE / TILE), block(TILE, ROWS);
    Output<float> out = output<float>(SIDE * SIDE);
    transpose_strided_writes<<<strips, block>>>(d_in, out.d);
    AGREE(out);
    transpose_strided_reads<<<strips, block>>>(d_in, out.d);
    AGREE(out);
    transpose_conflicts<<<tiles, block>>>(d_in, out.d);
    AGREE(out);
    transpose_blocks_of_1024<<<tiles, dim3(TILE, TILE)>>>(d_in, out.d);
    AGREE(out);
    transpose_padded<<<tiles, block>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
