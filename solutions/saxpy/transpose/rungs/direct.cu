// A thread to a cell. A warp's loads are coalesced, but each of its stores lands in another row.
#include "lab.h"
#include "transpose.h"

enum { THREADS = 256 };

static __global__ void move_cells(const float *in, unsigned rows, unsigned columns, float *out)
{
    const unsigned i = blockIdx.x * THREADS + threadIdx.x;
    if (i < rows * columns)
        out[i % columns * rows + i / columns] = in[i];
}

void transpose(const float *in, int rows, int columns, float *out)
{
    move_cells<<<ceil_div(rows * columns, THREADS), THREADS>>>(in, rows, columns, out);
    CUDA_CHECK(cudaGetLastError());
}
