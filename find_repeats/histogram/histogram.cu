// Counting bytes. The contract is in histogram.h, the handout in handouts/histogram.md.
// Delete each TODO comment when you have done it.
#include "histogram.h"
#include "lab.h"

enum { THREADS = 256, BLOCKS_PER_SM = 8, CHUNK = sizeof(uint4) };

// Counts each of a chunk's 16 bytes in `counts`, which other threads are adding to as well.
// Example: the word 0x02030200 holds the bytes 0 2 3 2.
__device__ void count_chunk(uint4 chunk, unsigned *counts)
{
    // TODO(1): In part 3, take the four words apart, and count their bytes (about 4 lines).
}

// The same for this thread's share of the input, however many threads the grid has.
__device__ void count_own_share(const unsigned char *in, int n, unsigned *counts)
{
    // TODO(2): Count this thread's bytes, one at a time at first (2 lines, and 5 in the end).
    //          In part 3, take a chunk at a time. Who counts the bytes after the last whole one?
}

// Adds the input's counts to `bins`.
// Launch: any number of blocks of THREADS threads. Check: make check
__global__ void count_all(const unsigned char *in, int n, unsigned *bins)
{
    // TODO(3): Have each thread count its share (1 line at first, 8 in the end).
    //          Part 1 counts straight into `bins`, and part 2 into the block's own copy.
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    // TODO(4): Clear the bins, size the grid, launch, and ask how it went (about 4 lines).
}
