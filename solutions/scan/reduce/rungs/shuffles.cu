// A thread adds many elements in a register, and a warp adds its threads by shuffles. There is no
// shared memory and no barrier.
#include "lab.h"
#include "reduce.h"

enum { WARP = 32, THREADS = 256, PER_THREAD = 64, TILE = THREADS * PER_THREAD };

static __global__ void add_warps(const float *in, int n, float *sum)
{
    float own = 0;
    for (int turn = 0; turn < PER_THREAD; turn++) {
        const int i = blockIdx.x * TILE + turn * THREADS + threadIdx.x;
        own += i < n ? in[i] : 0;
    }
    for (int step = WARP / 2; step >= 1; step /= 2)
        own += __shfl_down_sync(0xffffffff, own, step);
    if (threadIdx.x % WARP == 0)
        atomicAdd(sum, own);
}

void reduce(const float *in, int n, float *sum)
{
    CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    add_warps<<<ceil_div(n, TILE), THREADS>>>(in, n, sum);
    CUDA_CHECK(cudaGetLastError());
}
