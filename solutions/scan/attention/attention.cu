// Attention. The contract is in attention.h, the handout in handouts/attention.md.
// Delete each TODO comment when you have done it.
//
// Parts 1 and 2 take kernels of your own, which TODO(6) launches. All the rest is part 3's.
#include "attention.h"
#include "lab.h"

#include <math.h>
#include <mma.h>
#include <type_traits>

namespace wmma = nvcuda::wmma;

// A block has TILE queries, and meets the keys TILE at a time. A warp has EDGE of the queries, and
// two neighbouring lanes share each: one has its even columns, and the other its odd ones.
enum { WARP = 32, EDGE = 16, TILE = HEAD_SIZE, STEPS = TILE / EDGE, THREADS = STEPS * WARP };
enum { OWN_COLUMNS = TILE / 2, CHUNK = sizeof(uint4) / sizeof(__half) };
#define ALL_LANES 0xffffffffu

// Rows are 16 bytes longer than a tile is wide, which spreads a fragment's rows over the banks.
enum { HALF_PITCH = TILE + 8, FLOAT_PITCH = TILE + 4 };
typedef __half Halves[TILE][HALF_PITCH];
typedef float Floats[TILE][FLOAT_PITCH];

// What a lane knows of its query, after the keys so far.
typedef struct {
    float peak;              // The greatest score. Each weight is exp(score - peak).
    float total;             // Of this lane's weights.
    float sums[OWN_COLUMNS]; // Of all the weights times their values.
} Row;

// Copies TILE rows of HEAD_SIZE halves, or the `rows` that are left and zeros after them.
// All the block's threads must call it.
__device__ void load_tile(Halves tile, const __half *from, int rows)
{
    for (int cell = threadIdx.x * CHUNK; cell < TILE * HEAD_SIZE; cell += THREADS * CHUNK) {
        const int row = cell / HEAD_SIZE;
        *(uint4 *)&tile[row][cell % HEAD_SIZE] =
            row < rows ? *(const uint4 *)&from[cell] : make_uint4(0, 0, 0, 0);
    }
}

// Sets this warp's EDGE rows of `product` to those of a b, or if `transposed` of a b^T. All its
// lanes must call it, and may then read any of those rows.
template <bool transposed> __device__ void multiply(const Halves a, const Halves b, Floats product)
{
    typedef std::conditional_t<transposed, wmma::col_major, wmma::row_major> Layout;
    wmma::fragment<wmma::matrix_a, EDGE, EDGE, EDGE, __half, wmma::row_major> left[STEPS];
    wmma::fragment<wmma::matrix_b, EDGE, EDGE, EDGE, __half, Layout> right;
    wmma::fragment<wmma::accumulator, EDGE, EDGE, EDGE, float> sums;
    const int row = threadIdx.x / WARP * EDGE;
    __syncwarp(); // The lanes have written a, and have read the product before this one.
    for (int step = 0; step < STEPS; step++)
        wmma::load_matrix_sync(left[step], &a[row][step * EDGE], HALF_PITCH);
    for (int column = 0; column < TILE; column += EDGE) {
        wmma::fill_fragment(sums, 0);
        for (int step = 0; step < STEPS; step++) {
            const __half *corner = transposed ? &b[column][step * EDGE] : &b[step * EDGE][column];
            wmma::load_matrix_sync(right, corner, HALF_PITCH);
            wmma::mma_sync(sums, left[step], right, sums);
        }
        wmma::store_matrix_sync(&product[row][column], sums, FLOAT_PITCH, wmma::mem_row_major);
    }
    __syncwarp(); // The product is stored before other lanes read it.
}

// Turns a query's products with a tile of keys into weights, of which only the first `seen` count.
// Brings row->peak and row->total up to date, and returns the factor by which the sums must shrink.
// Example: peak 1 and total 2, then a score of 3 -> peak 3, total 2 / e^2 + 1; returns 1 / e^2.
__device__ float weigh(Row *row, const float *products, int seen, __half *weights)
{
    float scores[OWN_COLUMNS], peak = row->peak;
    for (int i = 0; i < OWN_COLUMNS; i++) {
        const int key = 2 * i + threadIdx.x % 2;
        scores[i] = key < seen ? products[key] * (1 / sqrtf(HEAD_SIZE)) : -INFINITY;
        peak = fmaxf(peak, scores[i]);
    }
    // Every query sees key 0, so the peak is finite from the first tile on.
    peak = fmaxf(peak, __shfl_xor_sync(ALL_LANES, peak, 1));
    const float shrink = __expf(row->peak - peak);
    row->peak = peak;
    row->total *= shrink;
    for (int i = 0; i < OWN_COLUMNS; i++) {
        const float weight = __expf(scores[i] - peak);
        row->total += weight;
        weights[2 * i + threadIdx.x % 2] = weight;
    }
    return shrink;
}

// Launch: one block of THREADS threads for each TILE queries of each head. Check: make check
__global__ void __launch_bounds__(THREADS)
    attend(const __half *q, const __half *k, const __half *v, int length, bool causal, __half *out)
{
    __shared__ __align__(32) Halves queries, keys_or_values, weights;
    __shared__ __align__(32) Floats products;
    // A head's last queries go first: if causal, they take the longest.
    const int tiles = ceil_div(length, TILE), head = blockIdx.x / tiles * length * HEAD_SIZE;
    const int first_query = (tiles - 1 - blockIdx.x % tiles) * TILE;
    const int own = threadIdx.x / 2, query = first_query + own;
    const int seen = causal ? min(length, query + 1) : length;
    load_tile(queries, q + head + first_query * HEAD_SIZE, length - first_query);

    Row row = {-INFINITY};
    for (int key = 0; key < (causal ? first_query + 1 : length); key += TILE) {
        load_tile(keys_or_values, k + head + key * HEAD_SIZE, length - key);
        __syncthreads(); // The keys, and at first the queries, are written before they are read.
        multiply<true>(queries, keys_or_values, products);
        __syncthreads(); // All have read the keys before the values take their place.
        load_tile(keys_or_values, v + head + key * HEAD_SIZE, length - key);
        const float shrink = weigh(&row, products[own], seen - key, weights[own]);
        __syncthreads(); // The values are written before they are read.
        multiply<false>(weights, keys_or_values, products);
        for (int i = 0; i < OWN_COLUMNS; i++)
            row.sums[i] = row.sums[i] * shrink + products[own][2 * i + threadIdx.x % 2];
        __syncthreads(); // All have read the values before the next keys take their place.
    }

    const float total = row.total + __shfl_xor_sync(ALL_LANES, row.total, 1);
    for (int i = 0; i < OWN_COLUMNS; i++)
        if (query < length)
            out[head + query * HEAD_SIZE + 2 * i + threadIdx.x % 2] = row.sums[i] / total;
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    attend<<<heads * ceil_div(length, TILE), THREADS>>>(q, k, v, length, causal, out);
    CUDA_CHECK(cudaGetLastError());
}
