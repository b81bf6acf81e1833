// One vector addition, under the launches that beginners try.
#include "corpus.h"

enum { N = 1 << 18 };

static __device__ void add(const float *a, const float *b, int n, float *c)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        c[i] = a[i] + b[i];
}

__global__ void add_one_block(const float *a, const float *b, int n, float *c)
{
    add(a, b, n, c);
}

__global__ void add_blocks_of_1(const float *a, const float *b, int n, float *c)
{
    add(a, b, n, c);
}

__global__ void add_blocks_of_8(const float *a, const float *b, int n, float *c)
{
    add(a, b, n, c);
}

__global__ void add_blocks_of_32(const float *a, const float *b, int n, float *c)
{
    add(a, b, n, c);
}

__global__ void add_blocks_of_256(const float *a, const float *b, int n, float *c)
{
    add(a, b, n, c);
}

int main(void)
{
    const float *d_a = random_reals(N), *d_b = random_reals(N);
    Output<float> out = output<float>(N);
    add_one_block<<<1, 512>>>(d_a, d_b, N, out.d);
    AGREE(out);
    add_blocks_of_1<<<N, 1>>>(d_a, d_b, N, out.d);
    AGREE(out);
    add_blocks_of_8<<<N / 8, 8>>>(d_a, d_b, N, out.d);
    AGREE(out);
    add_blocks_of_32<<<N / 32, 32>>>(d_a, d_b, N, out.d);
    AGREE(out);
    add_blocks_of_256<<<N / 256, 256>>>(d_a, d_b, N, out.d);
    AGREE(out);
    return finish();
}
