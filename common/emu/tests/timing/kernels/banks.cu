// Each thread smooths its own row of a table in shared memory. The layout sets the conflicts.
#include "corpus.h"

enum { BLOCK = 128, BLOCKS = 1056, ROW = 32, ROUNDS = 6, N = BLOCK * BLOCKS };

template <int THREAD_STRIDE, int ITEM_STRIDE>
static __device__ void smooth(const float *in, float *out)
{
    __shared__ float table[(BLOCK - 1) * THREAD_STRIDE + (ROW - 1) * ITEM_STRIDE + 1];
    volatile float *row = table + threadIdx.x * THREAD_STRIDE;
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = in[i];
    for (int k = 0; k < ROW; k++)
        row[k * ITEM_STRIDE] = value + k;
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < ROW; k++) {
            value = 0.5f * value + row[k * ITEM_STRIDE];
            row[k * ITEM_STRIDE] = 0.5f * value;
        }
    out[i] = value;
}

__global__ void banks_32_way(const float *in, float *out)
{
    smooth<32, 1>(in, out);
}

__global__ void banks_8_way(const float *in, float *out)
{
    smooth<40, 1>(in, out);
}

__global__ void banks_2_way(const float *in, float *out)
{
    smooth<34, 1>(in, out);
}

__global__ void banks_by_column(const float *in, float *out)
{
    smooth<1, BLOCK>(in, out);
}

int main(void)
{
    const float *d_in = random_reals(N);
    Output<float> out = output<float>(N, 1e-5);
    banks_32_way<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    banks_8_way<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    banks_2_way<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    banks_by_column<<<BLOCKS, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
