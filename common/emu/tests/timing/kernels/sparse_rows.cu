// A sparse matrix, in compressed rows, times a vector. One row in a hundred is long.
#include "corpus.h"

enum { ROWS = 1 << 17, SHORT = 24, LONG = 600, BLOCK = 256 };

struct Sparse {
    const int *starts, *columns;
    const float *values;
};

template <int LANES> static __device__ void multiply_rows(Sparse a, const float *x, float *y)
{
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    float sum = 0;
    for (int k = a.starts[row] + lane; k < a.starts[row + 1]; k += LANES)
        sum += a.values[k] * x[a.columns[k]];
    for (int offset = LANES / 2; offset > 0; offset /= 2)
        sum += __shfl_down_sync(FULL_WARP, sum, offset, LANES);
    if (lane == 0)
        y[row] = sum;
}

__global__ void spmv_thread_per_row(Sparse a, const float *x, float *y)
{
    multiply_rows<1>(a, x, y);
}

__global__ void spmv_eight_per_row(Sparse a, const float *x, float *y)
{
    multiply_rows<8>(a, x, y);
}

__global__ void spmv_warp_per_row(Sparse a, const float *x, float *y)
{
    multiply_rows<32>(a, x, y);
}

__global__ void spmv_atomic_per_entry(Sparse a, const int *rows, int entries, const float *x,
                                      float *y)
{
    const int k = blockIdx.x * BLOCK + threadIdx.x;
    if (k < entries)
        atomicAdd(&y[rows[k]], a.values[k] * x[a.columns[k]]);
}

int main(void)
{
    int *starts = host_array<int>(ROWS + 1);
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + 1 + next_below(next_below(100) ? SHORT : LONG);
    const int entries = starts[ROWS];
    int *rows = host_array<int>(entries);
    for (int row = 0; row < ROWS; row++)
        for (int k = starts[row]; k < starts[row + 1]; k++)
            rows[k] = row;
    const Sparse a = {upload(starts, ROWS + 1), random_integers(entries, ROWS),
                      random_reals(entries)};
    const int *d_rows = upload(rows, entries);
    const float *d_x = random_reals(ROWS);
    Output<float> out = output<float>(ROWS, 1e-4);
    spmv_thread_per_row<<<ROWS / BLOCK, BLOCK>>>(a, d_x, out.d);
    AGREE(out);
    spmv_eight_per_row<<<ROWS * 8 / BLOCK, BLOCK>>>(a, d_x, out.d);
    AGREE(out);
    spmv_warp_per_row<<<ROWS * 32 / BLOCK, BLOCK>>>(a, d_x, out.d);
    AGREE(out);
    spmv_atomic_per_entry<<<blocks_for(entries, BLOCK), BLOCK>>>(a, d_rows, entries, d_x, out.d);
    AGREE(out);
    return finish();
}
