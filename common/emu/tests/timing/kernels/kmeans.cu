// The squared distance from each point to the nearest of 32 centres.
#include "corpus.h"

enum { N = 1 << 16, DIMENSIONS = 16, CENTRES = 32, BLOCK = 256 };

static __constant__ float fixed_centres[CENTRES * DIMENSIONS];

static __device__ float nearest(const float *points, const float *centres, int first_centre)
{
    float point[DIMENSIONS], best = INFINITY;
    for (int d = 0; d < DIMENSIONS; d++)
        point[d] = points[(blockIdx.x * BLOCK + threadIdx.x) * DIMENSIONS + d];
#pragma unroll 2
    for (int c = 0; c < CENTRES; c++) {
        float distance = 0;
        for (int d = 0; d < DIMENSIONS; d++) {
            const float gap = point[d] - centres[(first_centre + c) % CENTRES * DIMENSIONS + d];
            distance += gap * gap;
        }
        best = fminf(best, distance);
    }
    return best;
}

__global__ void kmeans_reloads(const float *points, const float *centres, int dimensions,
                               float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = INFINITY;
    for (int c = 0; c < CENTRES; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            const float gap = points[i * dimensions + d] - centres[c * dimensions + d];
            distance += gap * gap;
        }
        if (distance < out[i])
            out[i] = distance;
    }
}

__global__ void kmeans_global(const float *points, const float *centres, float *out)
{
    out[blockIdx.x * BLOCK + threadIdx.x] = nearest(points, centres, 0);
}

// Staggered to "spread the load", which is what constant memory is worst at.
__global__ void kmeans_constant_staggered(const float *points, float *out)
{
    out[blockIdx.x * BLOCK + threadIdx.x] = nearest(points, fixed_centres, threadIdx.x % 4);
}

__global__ void kmeans_constant(const float *points, float *out)
{
    out[blockIdx.x * BLOCK + threadIdx.x] = nearest(points, fixed_centres, 0);
}

__global__ void kmeans_shared(const float *points, const float *centres, float *out)
{
    __shared__ float copy[CENTRES * DIMENSIONS];
    for (int i = threadIdx.x; i < CENTRES * DIMENSIONS; i += BLOCK)
        copy[i] = centres[i];
    __syncthreads();
    out[blockIdx.x * BLOCK + threadIdx.x] = nearest(points, copy, 0);
}

int main(void)
{
    const float *d_points = random_reals(N * DIMENSIONS),
                *d_centres = random_reals(CENTRES * DIMENSIONS);
    require(cudaMemcpyToSymbol(fixed_centres, d_centres, sizeof fixed_centres, 0,
                               cudaMemcpyDeviceToDevice));
    Output<float> out = output<float>(N, 1e-5);
    kmeans_reloads<<<N / BLOCK, BLOCK>>>(d_points, d_centres, DIMENSIONS, out.d);
    AGREE(out);
    kmeans_global<<<N / BLOCK, BLOCK>>>(d_points, d_centres, out.d);
    AGREE(out);
    kmeans_constant_staggered<<<N / BLOCK, BLOCK>>>(d_points, out.d);
    AGREE(out);
    kmeans_constant<<<N / BLOCK, BLOCK>>>(d_points, out.d);
    AGREE(out);
    kmeans_shared<<<N / BLOCK, BLOCK>>>(d_points, d_centres, out.d);
    AGREE(out);
    return finish();
}
