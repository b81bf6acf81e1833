// One step of heat flow through the inside of a box, in doubles: 56 MB in and out together.
#include "corpus.h"

enum { NX = 256, NY = 128, NZ = 112, PLANE = NX * NY, SLAB = 14 };
#define DIFFUSION 0.1

static __device__ bool inside(int at, int side)
{
    return at > 0 && at < side - 1;
}

static __device__ double warmed(const double *cell, double below, double own, double above)
{
    return own + DIFFUSION * (cell[-1] + cell[1] + cell[-NX] + cell[NX] + below + above - 6 * own);
}

static __device__ void step_cell(const double *in, int x, int y, int z, double *out)
{
    const int i = z * PLANE + y * NX + x;
    if (inside(x, NX) && inside(y, NY) && inside(z, NZ))
        out[i] = warmed(in + i, in[i - PLANE], in[i], in[i + PLANE]);
}

__global__ void heat_thread_per_row(const double *in, double *out)
{
    for (int x = 0; x < NX; x++)
        step_cell(in, x, threadIdx.x, blockIdx.x, out);
}

__global__ void heat_cubes(const double *in, double *out)
{
    step_cell(in, blockIdx.x * 8 + threadIdx.x, blockIdx.y * 8 + threadIdx.y,
              blockIdx.z * 8 + threadIdx.z, out);
}

__global__ void heat_block_per_row(const double *in, double *out)
{
    step_cell(in, threadIdx.x, blockIdx.x, blockIdx.y, out);
}

__global__ void heat_marching(const double *__restrict__ in, double *__restrict__ out)
{
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    const int slab = blockIdx.z * SLAB, first = max(slab, 1), end = min(slab + SLAB, NZ - 1);
    if (!inside(x, NX) || !inside(y, NY))
        return;
    int i = first * PLANE + y * NX + x;
    double below = in[i - PLANE], own = in[i];
    for (int z = first; z < end; z++, i += PLANE) {
        const double above = in[i + PLANE];
        out[i] = warmed(in + i, below, own, above);
        below = own;
        own = above;
    }
}

int main(void)
{
    const double *d_in = random_reals<double>(PLANE * NZ);
    Output<double> out = output<double>(PLANE * NZ, 1e-12);
    heat_thread_per_row<<<NZ, NY>>>(d_in, out.d);
    AGREE(out);
    heat_cubes<<<dim3(NX / 8, NY / 8, NZ / 8), dim3(8, 8, 8)>>>(d_in, out.d);
    AGREE(out);
    heat_block_per_row<<<dim3(NY, NZ), NX>>>(d_in, out.d);
    AGREE(out);
    heat_marching<<<dim3(NX / 32, NY / 8, NZ / SLAB), dim3(32, 8)>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
