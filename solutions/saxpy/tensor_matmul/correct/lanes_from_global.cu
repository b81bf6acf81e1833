// b is first transposed into scratch memory, which is kept. Each lane then loads its own words of
// mma's operands from global memory. Blocks share out k too, and add to c with atomics.
#include "fragments.cuh"
#include "lab.h"
#include "tensor_matmul.h"

enum { WARP = 32, PIECE = 16, HALF_PIECE = PIECE / 2, RUNS = 2 };

__global__ void turn(const __half *b, int n, int k, __half *turned)
{
    const int i = blockIdx.x * PIECE + threadIdx.x, column = blockIdx.y * PIECE + threadIdx.y;
    turned[column * k + i] = b[i * n + column];
}

__device__ unsigned pair_at(const __half *matrix, int k, int line, int i)
{
    return *(const unsigned *)&matrix[line * k + i];
}

// Launch: one warp for each piece of c, RUNS times over.
__global__ void add_runs(const __half *a, const __half *turned, int n, int k, float *c)
{
    const int group = threadIdx.x / 4, pair = threadIdx.x % 4 * 2;
    const int top = blockIdx.y * PIECE, left = blockIdx.x * PIECE;
    float sums[2][4] = {};
    for (int depth = blockIdx.z * PIECE; depth < k; depth += RUNS * PIECE) {
        Fragment of_a, of_b;
        for (int w = 0; w < 4; w++) {
            const int low = w % 2 * HALF_PIECE, high = w / 2 * HALF_PIECE;
            of_a.words[w] = pair_at(a, k, top + group + low, depth + pair + high);
            of_b.words[w] = pair_at(turned, k, left + group + high, depth + pair + low);
        }
        mma(sums[0], of_a, of_b, 0);
        mma(sums[1], of_a, of_b, 1);
    }
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 4; i++) {
            const int row = top + group + i / 2 * HALF_PIECE;
            atomicAdd(&c[row * n + left + side * HALF_PIECE + pair + i % 2], sums[side][i]);
        }
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    static __half *d_turned;
    static int room;
    if (n * k > room) {
        room = n * k;
        CUDA_CHECK(cudaFree(d_turned));
        CUDA_CHECK(cudaMalloc(&d_turned, sizeof(__half) * room));
    }
    CUDA_CHECK(cudaMemsetAsync(c, 0, sizeof(float) * m * n));
    turn<<<dim3(k / PIECE, n / PIECE), dim3(PIECE, PIECE)>>>(b, n, k, d_turned);
    add_runs<<<dim3(n / PIECE, m / PIECE, RUNS), WARP>>>(a, d_turned, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
