// Four launches each take a quarter of the keys, from the last back, with weights that are rounded
// to halves. Each leaves its own output, in halves too, and a fifth launch merges them. That is all
// the rounding that the contract allows.
#include "attention.h"
#include "lab.h"

#include <math.h>

enum { PARTS = 4, THREADS = 32, PAIRS = HEAD_SIZE / 2 };

typedef struct {
    float peak, total;
    __half out[HEAD_SIZE];
} Part;

static __device__ float score_of(const float2 *query, const __half2 *key)
{
    float score = 0;
#pragma unroll
    for (int i = 0; i < PAIRS; i++)
        score += query[i].x * __low2float(key[i]) + query[i].y * __high2float(key[i]);
    return score * (1.44269504f / 8);
}

// Launch: a thread for each row.
static __global__ void attend_to_part(const __half2 *q, const __half2 *k, const __half2 *v,
                                      int rows, int length, bool causal, int part, Part *parts)
{
    const int row = blockIdx.x * THREADS + threadIdx.x, share = ceil_div(length, PARTS);
    if (row >= rows)
        return;
    const int head = row / length * length, first = head + part * share;
    float2 query[PAIRS], sums[PAIRS] = {};
    float peak = -INFINITY, total = 0;
#pragma unroll
    for (int i = 0; i < PAIRS; i++)
        query[i] = __half22float2(q[row * PAIRS + i]);
    for (int key = min(first + share, causal ? row + 1 : head + length) - 1; key >= first; key--) {
        const float score = score_of(query, k + key * PAIRS), next = fmaxf(peak, score);
        const float shrink = exp2f(peak - next), weight = __float2half(exp2f(score - next));
        peak = next;
        total = total * shrink + weight;
#pragma unroll
        for (int i = 0; i < PAIRS; i++) {
            const float2 value = __half22float2(v[key * PAIRS + i]);
            sums[i] = {sums[i].x * shrink + weight * value.x,
                       sums[i].y * shrink + weight * value.y};
        }
    }
    Part *own = &parts[row * PARTS + part];
    own->peak = peak;
    own->total = total;
#pragma unroll
    for (int i = 0; i < PAIRS; i++) {
        own->out[2 * i] = sums[i].x / fmaxf(total, 1); // The total is 0 if it saw no key.
        own->out[2 * i + 1] = sums[i].y / fmaxf(total, 1);
    }
}

// Launch: a block of HEAD_SIZE threads for each row.
static __global__ void merge(const Part *parts, __half *out)
{
    const Part *own = parts + blockIdx.x * PARTS;
    float peak = -INFINITY, total = 0, sum = 0;
    for (int part = 0; part < PARTS; part++)
        peak = fmaxf(peak, own[part].peak);
    for (int part = 0; part < PARTS; part++) {
        const float weight = own[part].total * exp2f(own[part].peak - peak);
        total += weight;
        sum += weight * (float)own[part].out[threadIdx.x];
    }
    out[blockIdx.x * HEAD_SIZE + threadIdx.x] = sum / total;
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    const int rows = heads * length;
    Part *d_parts;
    CUDA_CHECK(cudaMalloc(&d_parts, sizeof(Part) * PARTS * rows));
    for (int part = 0; part < PARTS; part++)
        attend_to_part<<<ceil_div(rows, THREADS), THREADS>>>((const __half2 *)q, (const __half2 *)k,
                                                             (const __half2 *)v, rows, length,
                                                             causal, part, d_parts);
    merge<<<rows, HEAD_SIZE>>>(d_parts, out);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_parts));
}
