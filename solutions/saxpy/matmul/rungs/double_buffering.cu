// The next slice is on its way from global memory while this one is multiplied. It goes to a second
// buffer, which also spares a barrier.
enum { DEPTH = 8 }; // With 16, the slice on its way takes so many registers that some spill.
#include "quads.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(const float *a, const float *b, int m, int n, int k, float *c)
{
    __shared__ Slice slices[2];
    const Product product = product_of(a, b, m, n, k);
    float sums[OWN][OWN] = {};
    Share share = load_share(&product, 0);
    for (unsigned depth = 0; depth < k; depth += DEPTH) {
        Slice *slice = &slices[depth / DEPTH % 2];
        store_share(slice, &share);
        __syncthreads(); // This slice is written, and the other is read to its end.
        if (depth + DEPTH < k)
            share = load_share(&product, depth + DEPTH);
        multiply_slice(sums, slice);
    }
    store_sums(sums, &product, c);
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    multiply_tiles<<<ceil_div(m, TILE) * ceil_div(n, TILE), THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
