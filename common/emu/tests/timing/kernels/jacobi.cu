// One sweep of a five-point stencil over the inside of a grid.
#include "corpus.h"

enum { SIDE = 3072, TILE = 16, STRIP = 16 };

static __device__ bool inside(int x, int y)
{
    return x > 0 && x < SIDE - 1 && y > 0 && y < SIDE - 1;
}

static __device__ void relax(const float *in, int x, int y, float *out)
{
    const int i = y * SIDE + x;
    if (inside(x, y))
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - SIDE] + in[i + SIDE]);
}

__global__ void jacobi_swapped_axes(const float *in, float *out)
{
    relax(in, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.x * blockDim.x + threadIdx.x, out);
}

__global__ void jacobi_plain(const float *in, float *out)
{
    relax(in, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, out);
}

__global__ void jacobi_shared(const float *in, float *out)
{
    __shared__ float tile[TILE + 2][TILE + 2];
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    const int u = threadIdx.x + 1, v = threadIdx.y + 1, i = y * SIDE + x;
    tile[v][u] = in[i];
    if (u == 1 && x > 0)
        tile[v][0] = in[i - 1];
    if (u == TILE && x < SIDE - 1)
        tile[v][TILE + 1] = in[i + 1];
    if (v == 1 && y > 0)
        tile[0][u] = in[i - SIDE];
    if (v == TILE && y < SIDE - 1)
        tile[TILE + 1][u] = in[i + SIDE];
    __syncthreads();
    if (inside(x, y))
        out[i] = 0.25f * (tile[v][u - 1] + tile[v][u + 1] + tile[v - 1][u] + tile[v + 1][u]);
}

__global__ void jacobi_strips(const float *__restrict__ in, float *__restrict__ out)
{
    for (int k = 0; k < STRIP; k++)
        relax(in, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * STRIP + k, out);
}

int main(void)
{
    const float *d_in = random_reals(SIDE * SIDE);
    Output<float> out = output<float>(SIDE * SIDE, 1e-6);
    jacobi_swapped_axes<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(d_in, out.d);
    AGREE(out);
    jacobi_plain<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(d_in, out.d);
    AGREE(out);
    jacobi_shared<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(d_in, out.d);
    AGREE(out);
    jacobi_strips<<<dim3(SIDE / 256, SIDE / STRIP), 256>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
