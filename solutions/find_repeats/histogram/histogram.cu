// Counting bytes. The contract is in histogram.h, the handout in handouts/histogram.md.
// Delete each TODO comment when you have done it.
#include "histogram.h"
#include "lab.h"

enum { THREADS = 256, BLOCKS_PER_SM = 8, CHUNK = sizeof(uint4) };

// Counts each of a chunk's 16 bytes in `counts`, which other threads are adding to as well.
// Example: the word 0x02030200 holds the bytes 0 2 3 2.
__device__ void count_chunk(uint4 chunk, unsigned *counts)
{
    const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
    for (int word = 0; word < 4; word++)
        for (int shift = 0; shift < 32; shift += 8)
            atomicAdd(&counts[words[word] >> shift & 0xff], 1);
}

// The same for this thread's share of the input, however many threads the grid has.
__device__ void count_own_share(const unsigned char *in, int n, unsigned *counts)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x, chunks = n / CHUNK;
    for (int i = thread; i < chunks; i += gridDim.x * THREADS)
        count_chunk(((const uint4 *)in)[i], counts);
    if (thread < n % CHUNK)
        atomicAdd(&counts[in[chunks * CHUNK + thread]], 1);
}

// Adds the input's counts to `bins`.
// Launch: any number of blocks of THREADS threads. Check: make check
__global__ void count_all(const unsigned char *in, int n, unsigned *bins)
{
    __shared__ unsigned counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        counts[bin] = 0;
    __syncthreads(); // The counts are cleared before anyone adds to them.
    count_own_share(in, n, counts);
    __syncthreads(); // All have counted before the counts are read.
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        atomicAdd(&bins[bin], counts[bin]);
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    const int resident = device_info()->sm_count * BLOCKS_PER_SM;
    CUDA_CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_all<<<min(ceil_div(n, THREADS * CHUNK), resident), THREADS>>>(in, n, bins);
    CUDA_CHECK(cudaGetLastError());
}
