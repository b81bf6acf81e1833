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
    // TODO(1): Add up this thread's elements (about 4 lines). It may have many, or none.

    return sum;
}

// Gives lane 0 the sum of its warp's values. All 32 lanes must call it.
__device__ float sum_over_warp(float value)
{
    // TODO(2): In part 3, add the other lanes' values in five rounds of shuffles (about 2 lines).

    return value;
}

// Gives thread 0 the sum of its block's values. All its threads must call it, and a barrier must
// stand between two calls.
__device__ float sum_over_block(float value)
{
    // TODO(3): In part 2, add the values in a tree in shared memory (about 8 lines).
    //          In part 3, have each warp shuffle first, so that only WARPS values are left.

    return value;
}

// Posts thread 0's value in block_sums, and tells all the block's threads whether every other
// block has posted already. All must call it, and it is a barrier.
__device__ bool is_last_to_post(float block_sum)
{
    // TODO(4): In part 4, post the sum and count this block as done (about 9 lines).
    //          What must blocks_done hold when the next call begins?
    return false;
}

// Launch: up to MAX_BLOCKS blocks of THREADS threads. Check: make check
__global__ void sum_all(const float *in, int n, float *sum)
{
    // TODO(5): Bring the threads' shares together in *sum (1 line at first, 8 in the end).
    //          Parts 1 to 3 do it by atomics. In part 4 the last block to post adds all up.
}

void reduce(const float *in, int n, float *sum)
{
    // TODO(6): Size the grid, launch, and ask how it went (about 3 lines).
    //          While you add into *sum, what does it start as?
}
