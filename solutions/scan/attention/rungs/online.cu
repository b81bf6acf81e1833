// One launch, and no scores in memory. A thread takes a query through all its keys, and shrinks
// what it has summed whenever it meets a greater score.
#include "attention.h"
#include "lab.h"

#include <math.h>

enum { QUERIES = 128, KEYS = 32 };

typedef struct {
    float query[HEAD_SIZE], sums[HEAD_SIZE];
    float peak, total;
} Row;

static __device__ void add_key(Row *row, const float *key, const float *value)
{
    float score = 0;
#pragma unroll
    for (int i = 0; i < HEAD_SIZE; i++)
        score += row->query[i] * key[i];
    if (score > row->peak) {
        const float shrink = expf(row->peak - score);
#pragma unroll
        for (int i = 0; i < HEAD_SIZE; i++)
            row->sums[i] *= shrink;
        row->total *= shrink;
        row->peak = score;
    }
    const float weight = expf(score - row->peak);
    row->total += weight;
#pragma unroll
    for (int i = 0; i < HEAD_SIZE; i++)
        row->sums[i] += weight * value[i];
}

// Launch: one block of QUERIES threads for each QUERIES queries of each head.
static __global__ void __launch_bounds__(QUERIES)
    attend(const __half *q, const __half *k, const __half *v, int length, bool causal, __half *out)
{
    __shared__ __align__(16) float keys[KEYS * HEAD_SIZE], values[KEYS * HEAD_SIZE];
    const int tiles = ceil_div(length, QUERIES), start = blockIdx.x / tiles * length * HEAD_SIZE;
    const int first_query = blockIdx.x % tiles * QUERIES, query = first_query + threadIdx.x;
    const int end = causal ? min(length, first_query + QUERIES) : length;

    Row row = {{}, {}, -INFINITY, 0};
#pragma unroll
    for (int i = 0; i < HEAD_SIZE; i++)
        row.query[i] = (float)q[start + min(query, length - 1) * HEAD_SIZE + i] / sqrtf(HEAD_SIZE);
    for (int first = 0; first < end; first += KEYS) {
        const int count = min(KEYS, end - first);
        for (int i = threadIdx.x; i < count * HEAD_SIZE; i += QUERIES) {
            keys[i] = k[start + first * HEAD_SIZE + i];
            values[i] = v[start + first * HEAD_SIZE + i];
        }
        __syncthreads(); // The tile is written before it is read.
        for (int key = 0; key < count && (!causal || first + key <= query); key++)
            add_key(&row, &keys[key * HEAD_SIZE], &values[key * HEAD_SIZE]);
        __syncthreads(); // It is read before it is written again.
    }
#pragma unroll
    for (int i = 0; i < HEAD_SIZE; i++)
        if (query < length)
            out[start + query * HEAD_SIZE + i] = row.sums[i] / row.total;
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    attend<<<heads * ceil_div(length, QUERIES), QUERIES>>>(q, k, v, length, causal, out);
    CUDA_CHECK(cudaGetLastError());
}
