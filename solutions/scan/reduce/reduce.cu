// The sum of an array. The contract is in reduce.h, the handout in handouts/reduce.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "reduce.h"

enum { WARP = 32, THREADS = 256, WARPS = THREADS / WARP, BLOCKS_PER_SM = 8, MAX_BLOCKS = 2048 };
#define ALL_LANES 0xffffffffu

// For part 4. Both start as zeros, and keep their values from one call to the next.
__device__ volatile float block_sums[MAX_BLOCKS];
__device__ unsigned blocks_done;

// The sum of this thread's elements, however many threads the grid has.
// Example: thread 1 of 4, [3 1 7 0.5 4 -2 6 2] -> 1 + -2.
__device__ float sum_own_share(const float *in, int n)
{
    float sum = 0;
    const int stride = gridDim.x * THREADS;
#pragma unroll 8 // So that several loads are on their way before the first is needed.
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += stride)
        sum += in[i];

    return sum;
}

// Gives lane 0 the sum of its warp's values. All 32 lanes must call it.
__device__ float sum_over_warp(float value)
{
    for (int distance = WARP / 2; distance >= 1; distance /= 2)
        value += __shfl_down_sync(ALL_LANES, value, distance);

    return value;
}

// Gives thread 0 the sum of its block's values. All its threads must call it, and a barrier must
// stand between two calls.
__device__ float sum_over_block(float value)
{
    __shared__ float warp_sums[WARPS];
    value = sum_over_warp(value);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads(); // Every warp's sum is written before warp 0 reads them.
    if (threadIdx.x < WARP)
        value = sum_over_warp(threadIdx.x < WARPS ? warp_sums[threadIdx.x] : 0);

    return value;
}

// Posts thread 0's value in block_sums, and tells all the block's threads whether every other
// block has posted already. All must call it, and it is a barrier.
__device__ bool is_last_to_post(float block_sum)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = block_sum;
        __threadfence(); // The sum is visible before the count says that it is there.
        // The count goes round to 0 at the last block, and so is ready for the next call.
        is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
        __threadfence(); // The others' sums are read only after the count was.
    }
    __syncthreads(); // Passes that order on to the other threads, with the answer.
    return is_last;
}

// Launch: up to MAX_BLOCKS blocks of THREADS threads. Check: make check
__global__ void sum_all(const float *in, int n, float *sum)
{
    if (!is_last_to_post(sum_over_block(sum_own_share(in, n))))
        return;
    float total = 0;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS)
        total += block_sums[block];
    total = sum_over_block(total);
    if (threadIdx.x == 0)
        *sum = total;
}

void reduce(const float *in, int n, float *sum)
{
    const int resident = min(device_info()->sm_count * BLOCKS_PER_SM, MAX_BLOCKS);
    sum_all<<<min(ceil_div(n, THREADS), resident), THREADS>>>(in, n, sum);
    CUDA_CHECK(cudaGetLastError());
}
