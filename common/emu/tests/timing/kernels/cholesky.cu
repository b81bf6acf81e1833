// Log-determinants of many 10 x 10 matrices of doubles, by Cholesky's method, a thread to each.
#include "corpus.h"

enum { MATRICES = 50 * 1024, ORDER = 10, ENTRIES = ORDER * (ORDER + 1) / 2, BLOCK = 128 };

// Only the lower triangle is stored, row by row.
static __host__ __device__ int entry(int row, int column)
{
    return row * (row + 1) / 2 + column;
}

// The loops have fixed bounds, since the compiler does not unroll triangular ones in full.
template <int UNROLL> static __device__ double log_determinant(const double *in, int stride)
{
    double a[ENTRIES], product = 1;
#pragma unroll UNROLL
    for (int k = 0; k < ENTRIES; k++)
        a[k] = in[k * stride];
#pragma unroll UNROLL
    for (int k = 0; k < ORDER; k++) {
        const double scale = 1 / sqrt(a[entry(k, k)]);
        product *= a[entry(k, k)];
#pragma unroll UNROLL
        for (int row = 0; row < ORDER; row++) {
            if (row <= k)
                continue;
            a[entry(row, k)] *= scale;
#pragma unroll UNROLL
            for (int column = 0; column < ORDER; column++)
                if (column > k && column <= row)
                    a[entry(row, column)] -= a[entry(row, k)] * a[entry(column, k)];
        }
    }
    return log(product);
}

__global__ void cholesky_local_array(const double *in, double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = log_determinant<1>(in + i * ENTRIES, 1);
}

__global__ void cholesky_unrolled(const double *in, double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = log_determinant<ENTRIES>(in + i * ENTRIES, 1);
}

__global__ void __launch_bounds__(BLOCK, 8)
    cholesky_64_registers(const double *interleaved, double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = log_determinant<ENTRIES>(interleaved + i, MATRICES);
}

__global__ void cholesky_interleaved(const double *interleaved, double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = log_determinant<ENTRIES>(interleaved + i, MATRICES);
}

int main(void)
{
    double *packed = host_array<double>(MATRICES * ENTRIES);
    double *interleaved = host_array<double>(MATRICES * ENTRIES);
    for (int i = 0; i < MATRICES; i++) {
        double *matrix = packed + i * ENTRIES;
        for (int k = 0; k < ENTRIES; k++)
            matrix[k] = next_random() * 0x1p-32;
        for (int k = 0; k < ORDER; k++)
            matrix[entry(k, k)] += ORDER; // A dominant diagonal makes it positive definite.
        for (int k = 0; k < ENTRIES; k++)
            interleaved[k * MATRICES + i] = matrix[k];
    }
    const double *d_packed = upload(packed, MATRICES * ENTRIES);
    const double *d_interleaved = upload(interleaved, MATRICES * ENTRIES);
    Output<double> out = output<double>(MATRICES, 1e-12);
    cholesky_local_array<<<MATRICES / BLOCK, BLOCK>>>(d_packed, out.d);
    AGREE(out);
    cholesky_unrolled<<<MATRICES / BLOCK, BLOCK>>>(d_packed, out.d);
    AGREE(out);
    cholesky_64_registers<<<MATRICES / BLOCK, BLOCK>>>(d_interleaved, out.d);
    AGREE(out);
    cholesky_interleaved<<<MATRICES / BLOCK, BLOCK>>>(d_interleaved, out.d);
    AGREE(out);
    return finish();
}
