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
    // TODO(1): Copy a CHUNK of halves at a time, as a uint4 (about 5 lines).
}

// Sets this warp's EDGE rows of `product` to those of a b, or if `transposed` of a b^T. All its
// lanes must call it, and may then read any of those rows.
template <bool transposed> __device__ void multiply(const Halves a, const Halves b, Floats product)
{
    typedef std::conditional_t<transposed, wmma::col_major, wmma::row_major> Layout;
    wmma::fragment<wmma::matrix_a, EDGE, EDGE, EDGE, __half, wmma::row_major> left[STEPS];
    wmma::fragment<wmma::matrix_b, EDGE, EDGE, EDGE, __half, Layout> right;
    wmma::fragment<wmma::accumulator, EDGE, EDGE, EDGE, float> sums;
    // TODO(2): Work out and store the warp's STEPS fragments of the product (about 14 lines).
    //          Other lanes wrote `a`, and will read the product: what orders that?
}

// Turns a query's products with a tile of keys into weights, of which only the first `seen` count.
// Brings row->peak and row->total up to date, and returns the factor by which the sums must shrink.
// Example: peak 1 and total 2, then a score of 3 -> peak 3, total 2 / e^2 + 1; returns 1 / e^2.
__device__ float weigh(Row *row, const float *products, int seen, __half *weights)
{
    // TODO(3): Scale and mask this lane's scores, and write their weights (about 16 lines).
    //          The row's two lanes must agree on the new peak.
    return 1;
}

// Launch: one block of THREADS threads for each TILE queries of each head. Check: make check
__global__ void __launch_bounds__(THREADS)
    attend(const __half *q, const __half *k, const __half *v, int length, bool causal, __half *out)
{
    // TODO(4): Take this block's queries through each tile of keys that they see (about 21 lines).
    //          48 KB hold three Halves and one Floats, which wmma wants __align__(32).

    // TODO(5): Divide by both lanes' total, and store this lane's columns (about 4 lines).
}

void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out)
{
    // TODO(6): Launch the kernels of your present part, and ask how it went (2 to 10 lines).
}
