// c (M x N) = a (M x K) b (K x N), in floats.
#include "corpus.h"

enum { M = 768, N = 768, K = 256, TILE = 16, WIDE = 64, OWN = 4 };

static __device__ float dot(const float *a, const float *b, int row, int column, int depth)
{
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * N + column];
    return sum;
}

__global__ void matmul_swapped_axes(const float *a, const float *b, int depth, float *c)
{
    const int row = blockIdx.x * TILE + threadIdx.x, column = blockIdx.y * TILE + threadIdx.y;
    c[row * N + column] = dot(a, b, row, column, depth);
}

__global__ void matmul_sum_in_memory(const float *a, const float *b, int depth, float *c)
{
    const int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    for (int k = 0; k < depth; k++)
        c[row * N + column] += a[row * depth + k] * b[k * N + column];
}

__global__ void matmul_naive(const float *a, const float *b, int depth, float *c)
{
    const int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    c[row * N + column] = dot(a, b, row, column, depth);
}

__global__ void matmul_tiled(const float *a, const float *b, int depth, float *c)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y,
              column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int first = 0; first < depth; first += TILE) {
        left[y][x] = a[row * depth + first + x];
        right[y][x] = b[(first + y) * N + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * N + column] = sum;
}

__global__ void matmul_registers(const float *a, const float *b, int depth, float *c)
{
    __shared__ float left[WIDE][TILE], right[TILE][WIDE];
    const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * WIDE, edge = blockIdx.x * WIDE;
    float sums[OWN][OWN] = {{0}};
    for (int first = 0; first < depth; first += TILE) {
        for (int i = 0; i < OWN; i++) {
            left[y + TILE * i][x] = a[(top + y + TILE * i) * depth + first + x];
            right[y][x + TILE * i] = b[(first + y) * N + edge + x + TILE * i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < OWN; i++)
                for (int j = 0; j < OWN; j++)
                    sums[i][j] += left[y * OWN + i][k] * right[k][x * OWN + j];
        __syncthreads();
    }
    for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++)
            c[(top + y * OWN + i) * N + edge + x * OWN + j] = sums[i][j];
}

int main(void)
{
    const float *d_a = random_reals(M * K), *d_b = random_reals(K * N);
    const dim3 grid(N / TILE, M / TILE), block(TILE, TILE);
    Output<float> out = output<float>(M * N, 1e-5);
    matmul_swapped_axes<<<grid, block>>>(d_a, d_b, K, out.d);
    AGREE(out);
    matmul_sum_in_memory<<<grid, block>>>(d_a, d_b, K, out.d);
    AGREE(out);
    matmul_naive<<<grid, block>>>(d_a, d_b, K, out.d);
    AGREE(out);
    matmul_tiled<<<grid, block>>>(d_a, d_b, K, out.d);
    AGREE(out);
    matmul_registers<<<dim3(N / WIDE, M / WIDE), block>>>(d_a, d_b, K, out.d);
    AGREE(out);
    return finish();
}
