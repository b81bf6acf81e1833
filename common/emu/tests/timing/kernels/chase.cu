// Walks linked lists and sums their nodes' numbers. Every load waits for the one before.
#include "corpus.h"

enum { NODES = 1 << 22, SMALL = 4096, WALKS = 1024, HOPS = 128 };

static __device__ unsigned walk(const int *next, int node)
{
    unsigned sum = 0;
    for (int hop = 0; hop < HOPS; hop++) {
        node = next[node];
        sum += node;
    }
    return sum;
}

__global__ void chase_four_in_turn(const int *next, unsigned *sums)
{
    for (int w = blockIdx.x * blockDim.x + threadIdx.x; w < WALKS; w += WALKS / 4)
        sums[w] = walk(next, w);
}

__global__ void chase_one_block(const int *next, unsigned *sums)
{
    sums[threadIdx.x] = walk(next, threadIdx.x);
}

__global__ void chase_block_each(const int *next, unsigned *sums)
{
    sums[blockIdx.x] = walk(next, blockIdx.x);
}

__global__ void chase_small_global(const int *next, unsigned *sums)
{
    for (int w = threadIdx.x; w < WALKS; w += blockDim.x)
        sums[w] = walk(next, w);
}

__global__ void chase_small_shared(const int *next, unsigned *sums)
{
    __shared__ int copy[SMALL];
    for (int i = threadIdx.x; i < SMALL; i += blockDim.x)
        copy[i] = next[i];
    __syncthreads();
    for (int w = threadIdx.x; w < WALKS; w += blockDim.x)
        sums[w] = walk(copy, w);
}

// One cycle through all the nodes, by Sattolo's shuffle.
static const int *random_cycle(int n)
{
    int *next = host_array<int>(n);
    for (int i = 1; i < n; i++) {
        const int j = next_below(i);
        next[i] = next[j];
        next[j] = i;
    }
    return upload(next, n);
}

int main(void)
{
    const int *d_large = random_cycle(NODES), *d_small = random_cycle(SMALL);
    Output<unsigned> large = output<unsigned>(WALKS), small = output<unsigned>(WALKS);
    chase_four_in_turn<<<WALKS / 4 / 32, 32>>>(d_large, large.d);
    AGREE(large);
    chase_one_block<<<1, WALKS>>>(d_large, large.d);
    AGREE(large);
    chase_block_each<<<WALKS, 1>>>(d_large, large.d);
    AGREE(large);
    chase_small_global<<<1, 64>>>(d_small, small.d);
    AGREE(small);
    chase_small_shared<<<1, 64>>>(d_small, small.d);
    AGREE(small);
    return finish();
}
