// Inclusive prefix sums within each tile of 512.
#include "corpus.h"

enum { N = 1 << 21, TILE = 512 };

__global__ void scan_thread_per_tile(const int *in, int *out)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * TILE;
    int sum = 0;
    for (int i = first; i < first + TILE; i++) {
        sum += in[i];
        out[i] = sum;
    }
}

__global__ void scan_doubling(const int *in, int *out)
{
    __shared__ int sums[TILE];
    const int t = threadIdx.x;
    sums[t] = in[blockIdx.x * TILE + t];
    for (int span = 1; span < TILE; span *= 2) {
        __syncthreads();
        const int left = t >= span ? sums[t - span] : 0;
        __syncthreads();
        sums[t] += left;
    }
    out[blockIdx.x * TILE + t] = sums[t];
}

__global__ void scan_two_sweeps(const int *in, int *out)
{
    __shared__ int sums[TILE];
    const int t = threadIdx.x, i = blockIdx.x * TILE + t;
    sums[t] = in[i];
    sums[t + TILE / 2] = in[i + TILE / 2];
    for (int span = 1; span < TILE; span *= 2) {
        __syncthreads();
        const int slot = (t + 1) * 2 * span - 1;
        if (slot < TILE)
            sums[slot] += sums[slot - span];
    }
    for (int span = TILE / 4; span > 0; span /= 2) {
        __syncthreads();
        const int slot = (t + 1) * 2 * span - 1;
        if (slot + span < TILE)
            sums[slot + span] += sums[slot];
    }
    __syncthreads();
    out[i] = sums[t];
    out[i + TILE / 2] = sums[t + TILE / 2];
}

__global__ void scan_warp_per_tile(const int *in, int *out)
{
    const int lane = threadIdx.x % 32, first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * TILE;
    int carry = 0;
    for (int k = 0; k < TILE; k += 32) {
        int sum = in[first + k + lane];
        for (int span = 1; span < 32; span *= 2) {
            const int left = __shfl_up_sync(FULL_WARP, sum, span);
            if (lane >= span)
                sum += left;
        }
        out[first + k + lane] = carry + sum;
        carry += __shfl_sync(FULL_WARP, sum, 31);
    }
}

int main(void)
{
    const int *d_in = random_integers(N, 100);
    Output<int> out = output<int>(N);
    scan_thread_per_tile<<<N / TILE / 64, 64>>>(d_in, out.d);
    AGREE(out);
    scan_doubling<<<N / TILE, TILE>>>(d_in, out.d);
    AGREE(out);
    scan_two_sweeps<<<N / TILE, TILE / 2>>>(d_in, out.d);
    AGREE(out);
    scan_warp_per_tile<<<N / TILE / 4, 128>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
