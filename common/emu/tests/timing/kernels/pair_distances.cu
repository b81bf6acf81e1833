// A histogram of the distances between all pairs of points in the unit cube.
#include "corpus.h"

enum { POINTS = 2048, BINS = 1024, BLOCK = 128 };
#define BINS_PER_UNIT 590.0f // The cube's diagonal falls in bin 1021.

// Rounding is spelled out, so that all variants choose the same bin.
static __device__ int bin_of(float3 a, float3 b)
{
    const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return (int)(sqrtf(fmaf(x, x, fmaf(y, y, __fmul_rn(z, z)))) * BINS_PER_UNIT);
}

static __device__ void clear(int *bins)
{
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();
}

static __device__ void flush(const int *bins, int *out)
{
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        if (bins[bin])
            atomicAdd(&out[bin], bins[bin]);
}

__global__ void pairs_thread_per_pair(const float3 *points, int *out)
{
    const int j = blockIdx.x * 16 + threadIdx.x, i = blockIdx.y * 16 + threadIdx.y;
    if (i < j)
        atomicAdd(&out[bin_of(points[i], points[j])], 1);
}

__global__ void pairs_thread_per_point(const float3 *points, int n, int *out)
{
    __shared__ int bins[BINS];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float3 own = points[i];
    clear(bins);
    for (int j = i + 1; j < n; j++)
        atomicAdd(&bins[bin_of(own, points[j])], 1);
    flush(bins, out);
}

__global__ void pairs_block_per_point(const float3 *points, int n, int *out)
{
    __shared__ int bins[BINS];
    const float3 own = points[blockIdx.x];
    clear(bins);
    for (int j = blockIdx.x + 1 + threadIdx.x; j < n; j += BLOCK)
        atomicAdd(&bins[bin_of(own, points[j])], 1);
    flush(bins, out);
}

__global__ void pairs_shared_tiles(const float3 *points, int *out)
{
    __shared__ int bins[BINS];
    __shared__ float3 others[BLOCK];
    if (blockIdx.y > blockIdx.x)
        return;
    const float3 own = points[blockIdx.y * BLOCK + threadIdx.x];
    others[threadIdx.x] = points[blockIdx.x * BLOCK + threadIdx.x];
    clear(bins);
    for (int j = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; j < BLOCK; j++)
        atomicAdd(&bins[bin_of(own, others[j])], 1);
    flush(bins, out);
}

int main(void)
{
    const float3 *d_points = (const float3 *)random_reals(3 * POINTS);
    Output<int> out = output<int>(BINS);
    pairs_thread_per_pair<<<dim3(POINTS / 16, POINTS / 16), dim3(16, 16)>>>(d_points, out.d);
    AGREE(out);
    pairs_thread_per_point<<<POINTS / 64, 64>>>(d_points, POINTS, out.d);
    AGREE(out);
    pairs_block_per_point<<<POINTS, BLOCK>>>(d_points, POINTS, out.d);
    AGREE(out);
    pairs_shared_tiles<<<dim3(POINTS / BLOCK, POINTS / BLOCK), BLOCK>>>(d_points, out.d);
    AGREE(out);
    return finish();
}
