// A dense layer in bytes: out (BATCH x UNITS) = in (BATCH x K) times the transpose of weights.
#include "corpus.h"

#include <mma.h>

using namespace nvcuda::wmma;

enum { BATCH = 256, UNITS = 512, K = 1024, WORDS = K / 4, TILE = 32 };

__global__ void dense_words(const int *in, const int *weights, int words, int *out)
{
    const int unit = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    int sum = 0;
    for (int k = 0; k < words; k++)
        sum = __dp4a(in[row * words + k], weights[unit * words + k], sum);
    out[row * UNITS + unit] = sum;
}

__global__ void dense_shared_words(const int *in, const int *weights, int *out)
{
    __shared__ int rows[TILE][TILE], units[TILE][TILE + 1];
    const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int sum = 0;
    for (int first = 0; first < WORDS; first += TILE) {
        rows[y][x] = in[(top + y) * WORDS + first + x];
        units[y][x] = weights[(left + y) * WORDS + first + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum = __dp4a(rows[y][k], units[x][k], sum);
        __syncthreads();
    }
    out[(top + y) * UNITS + left + x] = sum;
}

static __device__ void multiply_span(const signed char *in, const signed char *weights, int first,
                                     int end, int *out, int pitch)
{
    fragment<matrix_a, 16, 16, 16, signed char, row_major> rows;
    fragment<matrix_b, 16, 16, 16, signed char, col_major> units;
    fragment<accumulator, 16, 16, 16, int> sum;
    fill_fragment(sum, 0);
    for (int k = first; k < end; k += 16) {
        load_matrix_sync(rows, in + (blockIdx.y * K + k) * 16, 16);
        load_matrix_sync(units, weights + (blockIdx.x * K + k) * 16, 16);
        mma_sync(sum, rows, units, sum);
    }
    store_matrix_sync(out, sum, pitch, mem_row_major);
}

// These two take matrices that are packed in squares of 16 x 16.
__global__ void dense_warp_per_square(const signed char *in, const signed char *weights, int depth,
                                      int *out)
{
    multiply_span(in, weights, 0, depth, out + (blockIdx.y * UNITS + blockIdx.x) * 16, UNITS);
}

__global__ void dense_split_depth(const signed char *in, const signed char *weights, int *out)
{
    __shared__ __align__(32) int partial[8][256];
    const int t = threadIdx.x, warp = t / 32;
    multiply_span(in, weights, warp * (K / 8), (warp + 1) * (K / 8), partial[warp], 16);
    __syncthreads();
    int sum = 0;
    for (int w = 0; w < 8; w++)
        sum += partial[w][t];
    out[(blockIdx.y * 16 + t / 16) * UNITS + blockIdx.x * 16 + t % 16] = sum;
}

// Returns a random matrix of K columns by rows, and through d_packed the same one by squares.
static const int *random_matrix(int rows, const signed char **d_packed)
{
    signed char *plain = host_array<signed char>(rows * K),
                *packed = host_array<signed char>(rows * K);
    for (int row = 0; row < rows; row++)
        for (int k = 0; k < K; k++) {
            plain[row * K + k] = (int)next_below(256) - 128;
            packed[row / 16 * 16 * K + k / 16 * 256 + row % 16 * 16 + k % 16] = plain[row * K + k];
        }
    *d_packed = upload(packed, rows * K);
    return (const int *)upload(plain, rows * K);
}

int main(void)
{
    const signed char *d_packed_in, *d_packed_weights;
    const int *d_in = random_matrix(BATCH, &d_packed_in);
    const int *d_weights = random_matrix(UNITS, &d_packed_weights);
    const dim3 squares(UNITS / 16, BATCH / 16);
    Output<int> out = output<int>(BATCH * UNITS);
    dense_words<<<squares, dim3(16, 16)>>>(d_in, d_weights, WORDS, out.d);
    AGREE(out);
    dense_shared_words<<<dim3(UNITS / TILE, BATCH / TILE), dim3(TILE, TILE)>>>(d_in, d_weights,
                                                                               out.d);
    AGREE(out);
    dense_warp_per_square<<<squares, 32>>>(d_packed_in, d_packed_weights, K, out.d);
    AGREE(out);
    dense_split_depth<<<squares, 256>>>(d_packed_in, d_packed_weights, out.d);
    AGREE(out);
    return finish();
}
