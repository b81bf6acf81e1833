// Data that is only ever reached through volatile pointers, and flags that look like it. The marks
// and the argument are as in racy.cu.
#include "support.cuh"

__global__ void hand_over(int *ready, volatile int *box, bool fixed)
{
    if (blockIdx.x == 0) {
        box[0] = 7; // race: hand-over
        if (fixed)
            __threadfence();
        atomicExch(ready, 1);
        return;
    }
    while (atomicAdd(ready, 0) == 0) {
    }
    __threadfence();
    box[1] = box[0]; // race: hand-over
}

__global__ void write_under_lock(int *lock, volatile int *owner, bool fixed)
{
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *owner = blockIdx.x + 1; // race: narrow-lock
    if (fixed)
        __threadfence();
    else
        __threadfence_block();
    atomicExch(lock, 0);
}

// The first warp reads before the second has written.
__global__ void take_from_next_warp(volatile float *cells, float *out, bool fixed)
{
    if (threadIdx.x >= WARP)
        cells[threadIdx.x - WARP] = threadIdx.x; // race: no-barrier
    if (fixed)
        __syncthreads();
    if (threadIdx.x < WARP)
        out[threadIdx.x] = 2 * cells[threadIdx.x]; // race: no-barrier
}

// Its values are compared, but only to keep the largest.
__global__ void find_largest(volatile int *cells, int *out, int count, bool fixed)
{
    if (threadIdx.x >= WARP)
        cells[threadIdx.x - WARP] = threadIdx.x; // race: compared
    if (fixed)
        __syncthreads();
    int largest = out[threadIdx.x];
    for (int i = 0; i < count && threadIdx.x < WARP; i++)
        largest = cells[i] > largest ? cells[i] : largest; // race: compared
    out[threadIdx.x] = largest;
}

// This comparison waits, though neither side is a constant.
__global__ void wait_for_turn(volatile int *turn)
{
    const int own = gridDim.x - 1 - blockIdx.x;
    while (*turn < own)
        __nanosleep(10);
    *turn = own + 1;
}

// The word is its own flag, so it may be read again once it is seen to be there.
__global__ void read_flag_again(volatile int *posts, int *out)
{
    if (blockIdx.x > 0) {
        while (posts[blockIdx.x - 1] == 0) {
        }
        out[blockIdx.x] = posts[blockIdx.x - 1];
    }
    posts[blockIdx.x] = 1;
    posts[blockIdx.x] = 2;
}

// One thread looks at the flag for its whole block.
__global__ void stop_once_found(volatile int *found, int *out)
{
    __shared__ int seen;
    if (threadIdx.x == 0)
        seen = *found;
    __syncthreads();
    if (seen)
        return;
    out[global_index()] = 1;
    if (threadIdx.x == 5)
        *found = 1;
}

__global__ void watch_a_counter(int *counter, int *out)
{
    out[global_index()] = *(volatile int *)counter;
    atomicAdd(counter, 1);
}

__global__ void all_raise_one_flag(volatile int *changed)
{
    *changed = 1;
}

int main(int argc, char **)
{
    const bool fixed = argc > 1;
    hand_over<<<2, 1>>>(buffer(0), buffer(1), fixed);
    write_under_lock<<<BLOCKS, 1>>>(buffer(0), buffer(1), fixed);
    take_from_next_warp<<<1, 2 * WARP>>>((float *)buffer(0), (float *)buffer(1), fixed);
    find_largest<<<1, 2 * WARP>>>(buffer(0), buffer(1), WARP, fixed);
    wait_for_turn<<<BLOCKS, 1>>>(buffer(0));
    read_flag_again<<<BLOCKS, 1>>>(buffer(0), buffer(1));
    stop_once_found<<<BLOCKS, THREADS>>>(buffer(0), buffer(1));
    watch_a_counter<<<BLOCKS, THREADS>>>(buffer(0), buffer(1));
    all_raise_one_flag<<<BLOCKS, THREADS>>>(buffer(0));
    cudaDeviceSynchronize();
}
