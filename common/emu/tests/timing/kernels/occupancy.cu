// Reverses each run of 64 floats, in blocks that ask for far more shared memory than they use.
#include "corpus.h"

enum { N = 1 << 22, RUN = 64 };

template <int ITEMS> static __device__ void reverse(const float *in, float *out)
{
    extern __shared__ float staged[];
    const int first = blockIdx.x * blockDim.x * ITEMS;
    for (int k = 0; k < ITEMS; k++)
        staged[k * blockDim.x + threadIdx.x] = in[first + k * blockDim.x + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < ITEMS; k++)
        out[first + k * blockDim.x + threadIdx.x] =
            staged[(k * blockDim.x + threadIdx.x) ^ (RUN - 1)];
}

__global__ void reverse_8_warps(const float *in, float *out)
{
    reverse<1>(in, out);
}

__global__ void reverse_16_warps(const float *in, float *out)
{
    reverse<1>(in, out);
}

__global__ void reverse_8_warps_8_items(const float *in, float *out)
{
    reverse<8>(in, out);
}

__global__ void reverse_64_warps(const float *in, float *out)
{
    reverse<1>(in, out);
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(N);
    reverse_8_warps<<<N / 64, 64, 48 << 10>>>(d_in, out.d);
    AGREE(out);
    reverse_16_warps<<<N / 128, 128, 48 << 10>>>(d_in, out.d);
    AGREE(out);
    reverse_8_warps_8_items<<<N / 512, 64, 48 << 10>>>(d_in, out.d);
    AGREE(out);
    reverse_64_warps<<<N / 512, 512, 2 << 10>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
