// Keeps the positive elements, in any order. Only their number is compared.
#include "corpus.h"

enum { N = 1 << 22, BLOCK = 256, ITEMS = 8 };

__global__ void compact_global_counter(const float *in, float *kept, int *count)
{
    const float value = in[blockIdx.x * BLOCK + threadIdx.x];
    if (value > 0)
        kept[atomicAdd(count, 1)] = value;
}

__global__ void compact_shared_counter(const float *in, float *kept, int *count)
{
    __shared__ int in_block, base;
    const float value = in[blockIdx.x * BLOCK + threadIdx.x];
    if (threadIdx.x == 0)
        in_block = 0;
    __syncthreads();
    const int place = value > 0 ? atomicAdd(&in_block, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        base = atomicAdd(count, in_block);
    __syncthreads();
    if (value > 0)
        kept[base + place] = value;
}

__global__ void compact_ballots(const float *in, float *kept, int *count)
{
    const int lane = threadIdx.x % 32, first = (blockIdx.x * BLOCK + threadIdx.x - lane) * ITEMS;
    float values[ITEMS];
    int places[ITEMS], total = 0;
    for (int k = 0; k < ITEMS; k++) {
        values[k] = in[first + k * 32 + lane];
        const unsigned keep = __ballot_sync(FULL_WARP, values[k] > 0);
        places[k] = total + __popc(keep & ((1u << lane) - 1));
        total += __popc(keep);
    }
    const int base = __shfl_sync(FULL_WARP, lane == 0 ? atomicAdd(count, total) : 0, 0);
    for (int k = 0; k < ITEMS; k++)
        if (values[k] > 0)
            kept[base + places[k]] = values[k];
}

int main(void)
{
    const float *d_in = random_reals(N, -2, 1);
    float *d_kept = device_array<float>(N);
    Output<int> out = output<int>(1);
    compact_global_counter<<<N / BLOCK, BLOCK>>>(d_in, d_kept, out.d);
    AGREE(out);
    compact_shared_counter<<<N / BLOCK, BLOCK>>>(d_in, d_kept, out.d);
    AGREE(out);
    compact_ballots<<<N / BLOCK / ITEMS, BLOCK>>>(d_in, d_kept, out.d);
    AGREE(out);
    return finish();
}
