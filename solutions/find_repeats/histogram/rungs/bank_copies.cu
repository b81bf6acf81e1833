// Wide loads, and a copy of the bins in each bank of shared memory. A lane counts only in its own
// bank, so no two lanes of a warp conflict, and the time does not depend on the input.
#include "histogram.h"
#include "lab.h"

#include <stdint.h>

enum { WARP = 32, THREADS = 1024, BLOCKS_PER_SM = 2, CHUNK = sizeof(uint4) };

// Launch: any number of blocks of THREADS threads.
static __global__ void __launch_bounds__(THREADS)
    count_in_banks(const unsigned char *in, int n, unsigned *bins)
{
    __shared__ unsigned copies[BINS][WARP];
    const int lane = threadIdx.x % WARP, thread = blockIdx.x * THREADS + threadIdx.x;
    for (int bin = threadIdx.x / WARP; bin < BINS; bin += THREADS / WARP)
        copies[bin][lane] = 0;
    __syncthreads(); // The copies are cleared before anyone counts.

    const int head = min(n, (int)(-(uintptr_t)in % CHUNK)), chunks = (n - head) / CHUNK;
    for (int i = thread; i < chunks; i += gridDim.x * THREADS) {
        const uint4 chunk = ((const uint4 *)(in + head))[i];
        const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
        for (int byte = 0; byte < CHUNK; byte++)
            atomicAdd(&copies[words[byte / 4] >> byte % 4 * 8 & 0xff][lane], 1);
    }
    if (thread < n - chunks * CHUNK) // The bytes before the first chunk, and after the last.
        atomicAdd(&copies[in[thread < head ? thread : thread + chunks * CHUNK]][lane], 1);
    __syncthreads(); // All have counted before the copies are added up.

    if (threadIdx.x < BINS) {
        unsigned count = 0;
        for (int copy = 0; copy < WARP; copy++)
            count += copies[threadIdx.x][(lane + copy) % WARP]; // Each lane starts in its own bank.
        atomicAdd(&bins[threadIdx.x], count);
    }
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    const int blocks = min(ceil_div(n, THREADS * CHUNK), device_info()->sm_count * BLOCKS_PER_SM);
    CUDA_CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_in_banks<<<blocks, THREADS>>>(in, n, bins);
    CUDA_CHECK(cudaGetLastError());
}
