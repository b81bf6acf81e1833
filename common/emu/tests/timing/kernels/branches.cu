// Element i takes one of four long paths, by i % 4. The variants deal elements to threads
// differently.
#include "corpus.h"

enum { N = 1 << 18, BLOCK = 256, STEPS = 96 };

static __device__ float by_kind(float x, int kind)
{
    if (kind == 0) {
        for (int s = 0; s < STEPS; s++)
            x = 0.9f * x + 0.05f;
    } else if (kind == 1) {
        for (int s = 0; s < STEPS; s++)
            x = 2.5f * x * (1 - x);
    } else if (kind == 2) {
        for (int s = 0; s < STEPS; s++)
            x = fmaxf(0.97f * x, 0.01f) + 0.001f;
    } else {
        for (int s = 0; s < STEPS; s++)
            x = (0.2f * x + 0.3f) * x + 0.1f;
    }
    return x;
}

__global__ void branch_per_lane(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = by_kind(in[i], i % 4);
}

__global__ void branch_per_half_warp(const float *in, float *out)
{
    const int t = blockIdx.x * BLOCK + threadIdx.x;
    const int i = t / 64 * 64 + t % 16 * 4 + t / 16 % 4;
    out[i] = by_kind(in[i], i % 4);
}

__global__ void branch_per_warp(const float *in, float *out)
{
    const int t = blockIdx.x * BLOCK + threadIdx.x;
    const int i = t / 128 * 128 + t % 32 * 4 + t / 32 % 4;
    out[i] = by_kind(in[i], i % 4);
}

__global__ void branch_free(const float4 *in, float4 *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const float4 v = in[i];
    out[i] = make_float4(by_kind(v.x, 0), by_kind(v.y, 1), by_kind(v.z, 2), by_kind(v.w, 3));
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(N, 1e-4);
    branch_per_lane<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    branch_per_half_warp<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    branch_per_warp<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    branch_free<<<N / BLOCK / 4, BLOCK>>>((const float4 *)d_in, (float4 *)out.d);
    AGREE(out);
    return finish();
}
