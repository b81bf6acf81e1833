// Copies 64 MB, so that the two arrays together are well past the L2 cache.
#include "corpus.h"

enum { N = 1 << 24, BLOCK = 256, CHUNK = 16 };

__global__ void copy_chunks(const float *in, float *out)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) * CHUNK;
    for (int i = first; i < first + CHUNK; i++)
        out[i] = in[i];
}

// Each quarter of the grid takes every fourth element.
__global__ void copy_stride_four(const float *in, float *out)
{
    const int i = (blockIdx.x * BLOCK + threadIdx.x) * 4 + blockIdx.y;
    out[i] = in[i];
}

__global__ void copy_few_blocks(const float *in, int n, float *out)
{
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        out[i] = in[i];
}

__global__ void copy_plain(const float *in, int n, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        out[i] = in[i];
}

__global__ void copy_vectors(const float4 *in, float4 *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = in[i];
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(N);
    copy_chunks<<<N / BLOCK / CHUNK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    copy_stride_four<<<dim3(N / BLOCK / 4, 4), BLOCK>>>(d_in, out.d);
    AGREE(out);
    copy_few_blocks<<<128, BLOCK>>>(d_in, N, out.d);
    AGREE(out);
    copy_plain<<<N / BLOCK, BLOCK>>>(d_in, N, out.d);
    AGREE(out);
    copy_vectors<<<N / BLOCK / 4, BLOCK>>>((const float4 *)d_in, (float4 *)out.d);
    AGREE(out);
    return finish();
}
