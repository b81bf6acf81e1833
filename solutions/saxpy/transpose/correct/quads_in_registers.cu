// No shared memory: a thread turns 4 x 4 cells in its registers, with vector loads and stores where
// the sizes allow. One row or one column is simply copied.
#include "lab.h"
#include "transpose.h"

enum { QUAD = 4, THREADS = 128 };

__global__ void turn_quads(const float4 *in, int down, int across, float4 *out)
{
    const int quad = blockIdx.x * THREADS + threadIdx.x, y = quad / across, x = quad % across;
    if (y >= down)
        return;
    const float4 *from = in + y * QUAD * across + x;
    const float4 p = from[0], q = from[across], r = from[2 * across], s = from[3 * across];
    float4 *to = out + x * QUAD * down + y;
    to[0] = {p.x, q.x, r.x, s.x};
    to[down] = {p.y, q.y, r.y, s.y};
    to[2 * down] = {p.z, q.z, r.z, s.z};
    to[3 * down] = {p.w, q.w, r.w, s.w};
}

__global__ void gather_cells(const float *in, size_t rows, size_t columns, float *out)
{
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < rows * columns)
        out[i] = in[i % rows * columns + i / rows];
}

void transpose(const float *in, int rows, int columns, float *out)
{
    const int cells = rows * columns;
    if (rows == 1 || columns == 1)
        CUDA_CHECK(cudaMemcpyAsync(out, in, sizeof(float) * cells, cudaMemcpyDeviceToDevice));
    else if (rows % QUAD == 0 && columns % QUAD == 0)
        turn_quads<<<ceil_div(cells / (QUAD * QUAD), THREADS), THREADS>>>(
            (const float4 *)in, rows / QUAD, columns / QUAD, (float4 *)out);
    else
        gather_cells<<<ceil_div(cells, THREADS), THREADS>>>(in, rows, columns, out);
    CUDA_CHECK(cudaGetLastError());
}
