// c (M x N) = a (M x K) b (K x N), by wmma on halves.
#include "corpus.h"

#include <mma.h>

using namespace nvcuda::wmma;

enum { M = 1024, N = 1024, K = 512, TILE = 64, BLOCK = 128 };

typedef fragment<accumulator, 16, 16, 16, float> Sum;

// Adds 16 steps of k to a square of SPAN x SPAN fragments.
template <int SPAN>
static __device__ void multiply(Sum *sums, const __half *a, int a_pitch, const __half *b,
                                int b_pitch)
{
    fragment<matrix_a, 16, 16, 16, __half, row_major> left[SPAN];
    fragment<matrix_b, 16, 16, 16, __half, row_major> right[SPAN];
    for (int i = 0; i < SPAN; i++) {
        load_matrix_sync(left[i], a + 16 * i * a_pitch, a_pitch);
        load_matrix_sync(right[i], b + 16 * i, b_pitch);
    }
    for (int i = 0; i < SPAN * SPAN; i++)
        mma_sync(sums[i], left[i / SPAN], right[i % SPAN], sums[i]);
}

template <int SPAN> static __device__ void from_global(const __half *a, const __half *b, float *c)
{
    const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, side = 16 * SPAN;
    const int top = warp / (N / side) * side, left = warp % (N / side) * side;
    Sum sums[SPAN * SPAN];
    for (int i = 0; i < SPAN * SPAN; i++)
        fill_fragment(sums[i], 0);
    for (int k = 0; k < K; k += 16)
        multiply<SPAN>(sums, a + top * K + k, K, b + k * N + left, N);
    for (int i = 0; i < SPAN * SPAN; i++)
        store_matrix_sync(c + (top + i / SPAN * 16) * N + left + i % SPAN * 16, sums[i], N,
                          mem_row_major);
}

template <int PITCH> static __device__ void from_shared(const __half *a, const __half *b, float *c)
{
    __shared__ __align__(32) __half left[TILE][PITCH], right[TILE][PITCH];
    const int top = blockIdx.y * TILE, edge = blockIdx.x * TILE;
    const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
    Sum sums[4];
    for (int i = 0; i < 4; i++)
        fill_fragment(sums[i], 0);
    for (int first = 0; first < K; first += TILE) {
        for (int i = 0; i < TILE; i += BLOCK / 8) {
            const int y = i + threadIdx.x / 8, x = threadIdx.x % 8 * 8;
            *(uint4 *)&left[y][x] = *(const uint4 *)&a[(top + y) * K + first + x];
            *(uint4 *)&right[y][x] = *(const uint4 *)&b[(first + y) * N + edge + x];
        }
        __syncthreads();
        for (int k = 0; k < TILE; k += 16)
            multiply<2>(sums, &left[row][k], PITCH, &right[k][column], PITCH);
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (top + row + i / 2 * 16) * N + edge + column + i % 2 * 16, sums[i], N,
                          mem_row_major);
}

__global__ void wmma_one_fragment(const __half *a, const __half *b, float *c)
{
    from_global<1>(a, b, c);
}

__global__ void wmma_four_fragments(const __half *a, const __half *b, float *c)
{
    from_global<2>(a, b, c);
}

__global__ void wmma_shared_conflicts(const __half *a, const __half *b, float *c)
{
    from_shared<TILE>(a, b, c);
}

__global__ void wmma_shared_padded(const __half *a, const __half *b, float *c)
{
    from_shared<TILE + 8>(a, b, c);
}

int main(void)
{
    const __half *d_a = random_reals<__half>(M * K, -1, 1),
                 *d_b = random_reals<__half>(K * N, -1, 1);
    const dim3 grid(N / TILE, M / TILE);
    Output<float> out = output<float>(M * N, 1e-3);
    wmma_one_fragment<<<M * N / 256, 32>>>(d_a, d_b, out.d);
    AGREE(out);
    wmma_four_fragments<<<M * N / 1024 / 4, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    wmma_shared_conflicts<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    wmma_shared_padded<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    return finish();
}
