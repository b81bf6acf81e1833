// The largest of each 2 x 2 square, in 61 MB of planes of 224 x 224.
#include "corpus.h"

enum { PLANES = 320, SIDE = 112, OUTPUTS = PLANES * SIDE * SIDE, BLOCK = 256 };

// `side` is that of an output plane.
static __device__ void pool(const float *in, int side, int plane, int y, int x, float *out)
{
    const int row = plane * side + y;
    const float *upper = in + row * 4 * side + 2 * x, *lower = upper + 2 * side;
    out[row * side + x] = fmaxf(fmaxf(upper[0], upper[1]), fmaxf(lower[0], lower[1]));
}

__global__ void pool_thread_per_plane(const float *in, int side, float *out)
{
    pool(in, side, threadIdx.x, blockIdx.y, blockIdx.x, out);
}

__global__ void pool_block_per_plane(const float *in, int side, float *out)
{
    for (int y = threadIdx.y; y < side; y += blockDim.y)
        for (int x = threadIdx.x; x < side; x += blockDim.x)
            pool(in, side, blockIdx.x, y, x, out);
}

__global__ void pool_flat(const float *in, int side, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    pool(in, side, i / (side * side), i / side % side, i % side, out);
}

__global__ void pool_vectors(const float4 *in, float2 *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x, first = i / (SIDE / 2) * SIDE + i % (SIDE / 2);
    const float4 upper = in[first], lower = in[first + SIDE / 2];
    out[i] = make_float2(fmaxf(fmaxf(upper.x, upper.y), fmaxf(lower.x, lower.y)),
                         fmaxf(fmaxf(upper.z, upper.w), fmaxf(lower.z, lower.w)));
}

int main(void)
{
    const float *d_in = random_reals(4 * OUTPUTS);
    Output<float> out = output<float>(OUTPUTS);
    pool_thread_per_plane<<<dim3(SIDE, SIDE), PLANES>>>(d_in, SIDE, out.d);
    AGREE(out);
    pool_block_per_plane<<<PLANES, dim3(16, 16)>>>(d_in, SIDE, out.d);
    AGREE(out);
    pool_flat<<<OUTPUTS / BLOCK, BLOCK>>>(d_in, SIDE, out.d);
    AGREE(out);
    pool_vectors<<<OUTPUTS / 2 / BLOCK, BLOCK>>>((const float4 *)d_in, (float2 *)out.d);
    AGREE(out);
    return finish();
}
