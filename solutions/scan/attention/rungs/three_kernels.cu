// The formula as it stands, a head at a time: all the scores, their softmax, and its product with
// v. The scores take length^2 floats, which is the fault that the next rung mends.
// fails: linear_memory
#include "attention.h"
#include "lab.h"
#include "solutions/support/kept_scratch.cuh"

#include <math.h>

enum { WARP = 32, TILE = 16 };

// Launch: blocks of TILE x TILE threads, a thread to a score.
static __global__ void score(const __half *q, const __half *k, int length, bool causal,
                             float *scores)
{
    __shared__ float queries[TILE][HEAD_SIZE + 1], keys[TILE][HEAD_SIZE + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    const int query = blockIdx.y * TILE + y, first_key = blockIdx.x * TILE, key = first_key + x;
    for (int i = x; i < HEAD_SIZE; i += TILE) {
        queries[y][i] = q[min(query, length - 1) * HEAD_SIZE + i];
        keys[y][i] = k[min(first_key + y, length - 1) * HEAD_SIZE + i];
    }
    __syncthreads(); // The tiles are written before they are read.
    float sum = 0;
    for (int i = 0; i < HEAD_SIZE; i++)
        sum += queries[y][i] * keys[x][i];
    if (query < length && key < length)
        scores[(size_t)query * length + key] =
            causal && key > query ? -INFINITY : sum / sqrtf(HEAD_SIZE);
}

// Launch: a block of one warp for each row.
static __global__ void soften(float *scores, int length)
{
    float *row = scores + (size_t)blockIdx.x * length;
    float peak = -INFINITY, total = 0;
    for (int key = threadIdx.x; key < length; key += WARP)
        peak = fmaxf(peak, row[key]);
    for (int step = WARP / 2; step >= 1; step /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, step));
    for (int key = threadIdx.x; key < length; key += WARP)
        total += expf(row[key] - peak);
    for (int step = WARP / 2; step >= 1; step /= 2)
        total += __shfl_xor_sync(0xffffffff, total, step);
    for (int key = threadIdx.x; key < length; key += WARP)
        row[key] = expf(row[key] - peak) / total;
}

// Launch: a block of HEAD_SIZE threads for each row.
static __global__ void mix(const float *weights, const __half *v, int length, __half *out)
{
    const float *row = weights + (size_t)blockIdx.x * length;
    float sum = 0;
    for (int key = 0; key < length; key++)
        sum += row[key] * (float)v[key * HEAD_SIZE + threadIdx.x];
    out[blockIdx.x * HEAD_SIZE + threadIdx.x] = sum;
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    float *d_scores = (float *)kept_scratch(sizeof(float) * length * length);
    const int tiles = ceil_div(length, TILE);
    for (int head = 0; head < heads; head++) {
        const int start = head * length * HEAD_SIZE;
        score<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(q + start, k + start, length, causal,
                                                        d_scores);
        soften<<<length, WARP>>>(d_scores, length);
        mix<<<length, HEAD_SIZE>>>(d_scores, v + start, length, out + start);
    }
    CUDA_CHECK(cudaGetLastError());
}
