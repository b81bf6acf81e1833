// For each head, the scaled product of every query with every key, from halves.
#include "corpus.h"

#include <mma.h>

using namespace nvcuda::wmma;

enum { HEADS = 20, TOKENS = 384, DEPTH = 64, STEPS = DEPTH / 16, TILE = 64, BLOCK = 128 };
#define SCALE 0.125f

typedef fragment<matrix_a, 16, 16, 16, __half, row_major> Queries;

// A thread makes 4 x 4 scores.
__global__ void scores_in_floats(const __half *queries, const __half *keys, float *out)
{
    __shared__ float near_queries[TILE][DEPTH + 1], near_keys[TILE][DEPTH + 1];
    const int x = threadIdx.x, y = threadIdx.y, head = blockIdx.z * TOKENS;
    const int top = head + blockIdx.y * TILE, left = blockIdx.x * TILE;
    for (int i = y * 16 + x; i < TILE * DEPTH; i += 256) {
        near_queries[i / DEPTH][i % DEPTH] = __half2float(queries[top * DEPTH + i]);
        near_keys[i / DEPTH][i % DEPTH] = __half2float(keys[(head + left) * DEPTH + i]);
    }
    __syncthreads();
    float sums[16] = {0};
    for (int k = 0; k < DEPTH; k++)
        for (int i = 0; i < 16; i++)
            sums[i] += near_queries[y + i / 4 * 16][k] * near_keys[x + i % 4 * 16][k];
    for (int i = 0; i < 16; i++)
        out[(top + y + i / 4 * 16) * TOKENS + left + x + i % 4 * 16] = sums[i] * SCALE;
}

// One warp scores 16 queries against `count` keys.
static __device__ void score_strip(const __half *queries, const __half *keys, int pitch, int count,
                                   float *out)
{
    Queries held[STEPS];
    for (int step = 0; step < STEPS; step++)
        load_matrix_sync(held[step], queries + 16 * step, DEPTH);
    for (int first = 0; first < count; first += 16) {
        fragment<matrix_b, 16, 16, 16, __half, col_major> some_keys;
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 0);
        for (int step = 0; step < STEPS; step++) {
            load_matrix_sync(some_keys, keys + first * pitch + 16 * step, pitch);
            mma_sync(sum, held[step], some_keys, sum);
        }
        for (int i = 0; i < sum.num_elements; i++)
            sum.x[i] *= SCALE;
        store_matrix_sync(out + first, sum, TOKENS, mem_row_major);
    }
}

__global__ void scores_warp_per_square(const __half *queries, const __half *keys, float *out)
{
    const int head = blockIdx.z * TOKENS, top = head + blockIdx.y * 16, left = blockIdx.x * 16;
    score_strip(queries + top * DEPTH, keys + (head + left) * DEPTH, DEPTH, 16,
                out + top * TOKENS + left);
}

__global__ void scores_warp_per_strip(const __half *queries, const __half *keys, int tokens,
                                      float *out)
{
    const int top = (blockIdx.x * BLOCK + threadIdx.x) / 32 * 16, head = top / tokens * tokens;
    score_strip(queries + top * DEPTH, keys + head * DEPTH, DEPTH, tokens, out + top * TOKENS);
}

__global__ void scores_shared_keys(const __half *queries, const __half *keys, float *out)
{
    __shared__ __align__(32) __half near_keys[TILE][DEPTH + 8];
    const int head = blockIdx.z * TOKENS, left = blockIdx.x * TILE;
    const int top = head + blockIdx.y * TILE + threadIdx.x / 32 * 16;
    for (int i = threadIdx.x * 8; i < TILE * DEPTH; i += BLOCK * 8)
        *(uint4 *)&near_keys[i / DEPTH][i % DEPTH] =
            *(const uint4 *)&keys[(head + left) * DEPTH + i];
    __syncthreads();
    score_strip(queries + top * DEPTH, &near_keys[0][0], DEPTH + 8, TILE,
                out + top * TOKENS + left);
}

int main(void)
{
    const __half *d_queries = random_reals<__half>(HEADS * TOKENS * DEPTH, -1, 1);
    const __half *d_keys = random_reals<__half>(HEADS * TOKENS * DEPTH, -1, 1);
    const dim3 tiles(TOKENS / TILE, TOKENS / TILE, HEADS);
    Output<float> out = output<float>(HEADS * TOKENS * TOKENS, 1e-3);
    scores_in_floats<<<tiles, dim3(16, 16)>>>(d_queries, d_keys, out.d);
    AGREE(out);
    scores_warp_per_square<<<dim3(TOKENS / 16, TOKENS / 16, HEADS), 32>>>(d_queries, d_keys, out.d);
    AGREE(out);
    scores_warp_per_strip<<<HEADS * TOKENS / TILE, BLOCK>>>(d_queries, d_keys, TOKENS, out.d);
    AGREE(out);
    scores_shared_keys<<<tiles, BLOCK>>>(d_queries, d_keys, out.d);
    AGREE(out);
    return finish();
}
