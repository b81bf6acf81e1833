// Random reads and writes of single words: a permutation applied both ways, and a table past L2.
#include "corpus.h"

enum { N = 1 << 22, LARGE = 1 << 25, BLOCK = 256 };

__global__ void permute_by_scatter(const float *in, const int *to, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[to[i]] = in[i];
}

__global__ void permute_by_gather(const float *in, const int *from, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = in[from[i]];
}

__global__ void gather_large(const float *in, const int *from, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = in[from[i]];
}

__global__ void gather_large_by_four(const float *__restrict__ in, const int4 *from, float4 *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const int4 at = from[i];
    out[i] = make_float4(in[at.x], in[at.y], in[at.z], in[at.w]);
}

int main(void)
{
    int *from = host_array<int>(N), *to = host_array<int>(N);
    for (int i = 0; i < N; i++) {
        const int j = next_below(i + 1);
        from[i] = from[j];
        from[j] = i;
    }
    for (int i = 0; i < N; i++)
        to[from[i]] = i;
    const float *d_in = random_reals(LARGE);
    const int *d_from = upload(from, N), *d_to = upload(to, N), *d_far = random_integers(N, LARGE);
    Output<float> near = output<float>(N), far = output<float>(N);
    permute_by_scatter<<<N / BLOCK, BLOCK>>>(d_in, d_to, near.d);
    AGREE(near);
    permute_by_gather<<<N / BLOCK, BLOCK>>>(d_in, d_from, near.d);
    AGREE(near);
    gather_large<<<N / BLOCK, BLOCK>>>(d_in, d_far, far.d);
    AGREE(far);
    gather_large_by_four<<<N / BLOCK / 4, BLOCK>>>(d_in, (const int4 *)d_far, (float4 *)far.d);
    AGREE(far);
    return finish();
}
