// No online softmax. The scores do go through memory, but only those of a band of queries at a
// time, so the memory is linear although the traffic is not. Each band allocates afresh, and its
// weights are divided by their total before they are rounded, which leaves many below the least
// normal half.
#include "attention.h"
#include "lab.h"

#include <math.h>

enum { WARP = 32, BAND = 256, PAIRS = HEAD_SIZE / 2 };
#define ALL_LANES 0xffffffffu

typedef struct {
    int first_row, length;
    bool causal;
    float *weights; // A row of `length` for each query.
} Band;

typedef struct {
    int row, first_key, keys;
    float *weights;
} Query;

static __device__ Query query_of_block(Band band)
{
    const int row = band.first_row + blockIdx.x, place = row % band.length;
    return {row, row - place, band.causal ? place + 1 : band.length,
            band.weights + blockIdx.x * band.length};
}

// Launch: a block of one warp for each query.
static __global__ void weigh(const __half2 *q, const __half2 *k, Band band)
{
    const Query query = query_of_block(band);
    float2 own[PAIRS];
    float peak = -INFINITY, total = 0;
#pragma unroll
    for (int i = 0; i < PAIRS; i++)
        own[i] = __half22float2(q[query.row * PAIRS + i]);
    for (int key = threadIdx.x; key < query.keys; key += WARP) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < PAIRS; i++) {
            const float2 pair = __half22float2(k[(query.first_key + key) * PAIRS + i]);
            sum += own[i].x * pair.x + own[i].y * pair.y;
        }
        peak = fmaxf(peak, query.weights[key] = sum / 8);
    }
    for (int step = WARP / 2; step >= 1; step /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(ALL_LANES, peak, step));
    for (int key = threadIdx.x; key < query.keys; key += WARP)
        total += query.weights[key] = expf(query.weights[key] - peak);
    for (int step = WARP / 2; step >= 1; step /= 2)
        total += __shfl_xor_sync(ALL_LANES, total, step);
    for (int key = threadIdx.x; key < query.keys; key += WARP)
        query.weights[key] = __float2half(query.weights[key] / total);
}

// Launch: the same.
static __global__ void mix(const __half2 *v, Band band, __half2 *out)
{
    const Query query = query_of_block(band);
    float2 sum = {0, 0};
    for (int key = 0; key < query.keys; key++) {
        const float2 pair = __half22float2(v[(query.first_key + key) * PAIRS + threadIdx.x]);
        sum = {sum.x + query.weights[key] * pair.x, sum.y + query.weights[key] * pair.y};
    }
    out[query.row * PAIRS + threadIdx.x] = __float22half2_rn(sum);
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    for (Band band = {0, length, causal}; band.first_row < heads * length; band.first_row += BAND) {
        const int queries = min(BAND, heads * length - band.first_row);
        CUDA_CHECK(cudaMallocAsync(&band.weights, sizeof(float) * queries * length, 0));
        weigh<<<queries, WARP>>>((const __half2 *)q, (const __half2 *)k, band);
        mix<<<queries, WARP>>>((const __half2 *)v, band, (__half2 *)out);
        CUDA_CHECK(cudaGetLastError());
        CUDA_CHECK(cudaFreeAsync(band.weights, 0));
    }
}
