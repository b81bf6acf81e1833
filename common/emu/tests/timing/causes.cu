// One kernel for each cause of slowness that a prediction names. Its line says `// CAUSE: name`.
#include "kernels/corpus.h"

enum { SIDE = 1024, N = SIDE * SIDE, TILE = 32, BLOCK = 256, STEPS = 64 };

__global__ void down_columns(const float *in, float *out)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    const float value = in[y * SIDE + x];
    out[x * SIDE + y] = value; // CAUSE: uncoalesced
}

template <int PADDING> __global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + PADDING];
    const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int row = threadIdx.y; row < TILE; row += 8)
        tile[row][threadIdx.x] = in[(y + row) * SIDE + x + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < TILE; row += 8)
        out[(x + row) * SIDE + y + threadIdx.x] = tile[threadIdx.x][row]; // CAUSE: conflicts
}

__global__ void one_counter(const float *in, float *out)
{
    atomicAdd(out, in[blockIdx.x * BLOCK + threadIdx.x]); // CAUSE: contention
}

__global__ void one_lane(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = in[i];
    if (threadIdx.x % 32 == 0)
        for (int step = 0; step < 4 * STEPS; step++)
            value = value * value - 0.5f; // CAUSE: divergence
    out[i] = value;
}

__global__ void in_doubles(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = in[i];
    for (int step = 0; step < STEPS; step++)
        value = value * 0.3 + 0.1; // CAUSE: doubles
    out[i] = value;
}

// All the work is in one block of many, which no sample of the blocks is likely to include.
__global__ void one_busy_block(const float *in, float *out, int steps)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = in[i];
    for (int step = 0; step < (blockIdx.x == 1234 ? steps : 4); step++)
        value = value * value - 0.5f;
    out[i] = value;
}

__global__ void few_threads(const float *in, float *out)
{
    for (int i = threadIdx.x; i < N / 4; i += BLOCK)
        out[i] = 2 * in[i];
}

template <int TURN> __global__ void reread(const float4 *in, float *out)
{
    const float4 value = in[blockIdx.x * BLOCK + threadIdx.x];
    if (value.x + value.y + value.z + value.w < 0)
        *out = TURN;
}

int main(void)
{
    const float *d_in = random_reals(4 * N);
    float *d_out = device_array<float>(N);
    down_columns<<<dim3(SIDE / TILE, SIDE / 8), dim3(TILE, 8)>>>(d_in, d_out);
    transpose<0><<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, 8)>>>(d_in, d_out);
    transpose<1><<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, 8)>>>(d_in, d_out);
    one_counter<<<N / BLOCK / 16, BLOCK>>>(d_in, d_out);
    one_lane<<<N / BLOCK / 2, BLOCK>>>(d_in, d_out);
    in_doubles<<<N / BLOCK / 4, BLOCK>>>(d_in, d_out);
    one_busy_block<<<N / BLOCK, BLOCK>>>(d_in, d_out, 50000);
    few_threads<<<1, BLOCK>>>(d_in, d_out);
    reread<0><<<N / BLOCK, BLOCK>>>((const float4 *)d_in, d_out);
    require(cudaMemset(device_array<char>(96 << 20), 0, 96 << 20)); // Twice any L2.
    reread<1><<<N / BLOCK, BLOCK>>>((const float4 *)d_in, d_out);
    reread<2><<<N / BLOCK, BLOCK>>>((const float4 *)d_in, d_out);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    return finish();
}
