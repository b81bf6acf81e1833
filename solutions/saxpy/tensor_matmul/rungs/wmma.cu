// A warp to a piece of c. Each operand comes from global memory, and serves one product.
#include "lab.h"
#include "tensor_matmul.h"

#include <mma.h>

using namespace nvcuda::wmma;

enum { WARP = 32, WARPS = 8, PIECE = 16 };

static __global__ void multiply_pieces(const __half *a, const __half *b, int n, int k, int pieces,
                                       float *c)
{
    const int number = blockIdx.x * WARPS + threadIdx.y, across = n / PIECE;
    if (number >= pieces)
        return;
    a += number / across * PIECE * k;
    b += number % across * PIECE;
    c += (number / across * n + number % across) * PIECE;
    fragment<accumulator, PIECE, PIECE, PIECE, float> total;
    fill_fragment(total, 0);
    for (int i = 0; i < k; i += PIECE) {
        fragment<matrix_a, PIECE, PIECE, PIECE, __half, row_major> left;
        fragment<matrix_b, PIECE, PIECE, PIECE, __half, row_major> right;
        load_matrix_sync(left, a + i, k);
        load_matrix_sync(right, b + i * n, n);
        mma_sync(total, left, right, total);
    }
    store_matrix_sync(c, total, n, mem_row_major);
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int pieces = m / PIECE * (n / PIECE);
    multiply_pieces<<<ceil_div(pieces, WARPS), dim3(WARP, WARPS)>>>(a, b, n, k, pieces, c);
    CUDA_CHECK(cudaGetLastError());
}
