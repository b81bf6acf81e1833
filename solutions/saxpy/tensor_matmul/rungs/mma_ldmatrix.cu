// mma with ldmatrix, on 64 x 32 sums to a warp. A block loads a slice, and then multiplies it.
#include "../with_mma.cuh"
#include "tensor_matmul.h"

template <int ROWS, int COLUMNS>
static __device__ void copy_cells(__half (*to)[COLUMNS + CHUNK], const __half *from, int pitch,
                                  int rows, int columns)
{
#pragma unroll
    for (int first = 0; first < ROWS * COLUMNS; first += MMA_THREADS * CHUNK) {
        const unsigned cell = first + threadIdx.x * CHUNK;
        const int y = cell / COLUMNS, x = cell % COLUMNS;
        *(uint4 *)&to[y][x] =
            y < rows && x < columns ? *(const uint4 *)&from[y * pitch + x] : uint4{};
    }
}

static __global__ void __launch_bounds__(MMA_THREADS, 2)
    multiply_tiles(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    __shared__ MmaSlice slice;
    const MmaPlace place = mma_place(n);
    PartSums sums = {};
    for (int depth = 0; depth < k; depth += MMA_DEPTH) {
        copy_cells<MMA_TILE, MMA_DEPTH>(slice.a, &a[place.top * k + depth], k, m - place.top,
                                        k - depth);
        copy_cells<MMA_DEPTH, MMA_TILE>(slice.b, &b[depth * n + place.left], n, k - depth,
                                        n - place.left);
        __syncthreads(); // The slice is written before it is read.
        multiply_slice(sums, &slice, place.part_top, place.part_left);
        __syncthreads(); // It is read before it is written again.
    }
    store_part(sums, place, m, n, c);
}

void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int tiles = ceil_div(m, MMA_TILE) * ceil_div(n, MMA_TILE);
    multiply_tiles<<<tiles, MMA_THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
