// Counts distinct keys by putting them in an open-addressed table, of 4 MB up to 64 MB.
#include "corpus.h"

enum { N = 768 * 1024, BLOCK = 256, CROWDED = 1 << 20, ROOMY = 1 << 22, VAST = 1 << 24 };
#define EMPTY 0xffffffffu

static __device__ unsigned scramble(unsigned key)
{
    key *= 2654435761u;
    key ^= key >> 15;
    key *= 2654435761u;
    return key ^ key >> 16;
}

// Returns whether the key is new. `slots` is a power of two above N and `step` is odd, so the
// probes reach an empty slot.
static __device__ bool insert(unsigned *table, unsigned slots, unsigned key, unsigned step)
{
    for (unsigned slot = scramble(key) % slots;; slot = (slot + step) % slots) {
        const unsigned found = atomicCAS(&table[slot], EMPTY, key);
        if (found == EMPTY || found == key)
            return found == EMPTY;
    }
}

static __device__ void count_per_block(bool fresh, int *count)
{
    const int total = __syncthreads_count(fresh);
    if (threadIdx.x == 0)
        atomicAdd(count, total);
}

__global__ void hash_few_blocks(const unsigned *keys, unsigned *table, unsigned slots, int *count)
{
    int fresh = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < N; i += gridDim.x * BLOCK)
        fresh += insert(table, slots, keys[i], 1);
    atomicAdd(count, fresh);
}

__global__ void hash_linear_crowded(const unsigned *keys, unsigned *table, unsigned slots,
                                    int *count)
{
    if (insert(table, slots, keys[blockIdx.x * BLOCK + threadIdx.x], 1))
        atomicAdd(count, 1);
}

__global__ void hash_double_crowded(const unsigned *keys, unsigned *table, int *count)
{
    const unsigned key = keys[blockIdx.x * BLOCK + threadIdx.x];
    count_per_block(insert(table, CROWDED, key, scramble(~key) | 1), count);
}

__global__ void hash_linear_vast(const unsigned *keys, unsigned *table, int *count)
{
    count_per_block(insert(table, VAST, keys[blockIdx.x * BLOCK + threadIdx.x], 1), count);
}

int main(void)
{
    const unsigned *d_keys = random_integers<unsigned>(N, 8 * N);
    unsigned *d_table = device_array<unsigned>(VAST);
    Output<int> out = output<int>(1);
    require(cudaMemset(d_table, 0xff, ROOMY * sizeof(unsigned)));
    hash_few_blocks<<<64, BLOCK>>>(d_keys, d_table, ROOMY, out.d);
    AGREE(out);
    require(cudaMemset(d_table, 0xff, CROWDED * sizeof(unsigned)));
    hash_linear_crowded<<<N / BLOCK, BLOCK>>>(d_keys, d_table, CROWDED, out.d);
    AGREE(out);
    require(cudaMemset(d_table, 0xff, CROWDED * sizeof(unsigned)));
    hash_double_crowded<<<N / BLOCK, BLOCK>>>(d_keys, d_table, out.d);
    AGREE(out);
    require(cudaMemset(d_table, 0xff, VAST * sizeof(unsigned)));
    hash_linear_vast<<<N / BLOCK, BLOCK>>>(d_keys, d_table, out.d);
    AGREE(out);
    return finish();
}
