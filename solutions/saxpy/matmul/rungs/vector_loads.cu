// Register tiles, with four floats to a load.
enum { DEPTH = 16 };
#include "quads.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(const float *a, const float *b, int m, int n, int k, float *c)
{
    __shared__ Slice slice;
    const Product product = product_of(a, b, m, n, k);
    float sums[OWN][OWN] = {};
    for (unsigned depth = 0; depth < k; depth += DEPTH) {
        const Share share = load_share(&product, depth);
        store_share(&slice, &share);
        __syncthreads(); // The slice is written before it is read.
        multiply_slice(sums, &slice);
        __syncthreads(); // It is read before it is written again.
    }
    store_sums(sums, &product, c);
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    multiply_tiles<<<ceil_div(m, TILE) * ceil_div(n, TILE), THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
