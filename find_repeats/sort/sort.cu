// A radix sort. The contract is in sort.h, the handout in handouts/sort.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "scan/scan.h"
#include "sort.h"

#include <limits.h>

enum { KEY_BITS = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
// A block has a thread for each digit, and a tile of keys. Each warp has ROWS rows of 32 of those.
enum { WARP = 32, THREADS = DIGITS, WARPS = THREADS / WARP, ROWS = 8, TILE = THREADS * ROWS };
#define ALL_LANES 0xffffffffu

typedef struct {
    int *counts, *places; // exclusive_scan's two buffers, which must start with the same values.
    unsigned *keys;
} Scratch;

// Room for n keys and for a scan of `counts` cells, which lasts until the next call and is never
// freed, since allocating can take longer than the whole job. Its contents are undefined.
Scratch scratch_for(int n, int counts)
{
    static int *d_scratch;
    static size_t capacity;
    const size_t padded = nextPow2(counts), wanted = 2 * padded + n;
    if (wanted > capacity) {
        CUDA_CHECK(cudaFree(d_scratch));
        CUDA_CHECK(cudaMalloc(&d_scratch, wanted * sizeof(int)));
        capacity = wanted;
    }
    return {d_scratch, d_scratch + padded, (unsigned *)d_scratch + 2 * padded};
}

__device__ unsigned digit_of(unsigned key, int shift)
{
    return key >> shift & (DIGITS - 1);
}

// Counts each tile's keys by digit, into both of the scan's buffers: first every tile's count of
// digit 0, then every tile's count of digit 1, and so on.
// Launch: one block of THREADS threads for each tile.
__global__ void count_digits(const unsigned *in, int n, int shift, Scratch scratch)
{
    // TODO(1): In part 2, make this tile's histogram, and store it (about 9 lines).
}

// Takes the next free slot of each lane's digit, and moves `slots` on. Lanes with the same digit
// get theirs in the order of the lanes. All 32 must call it, and `slots` is the warp's own.
// Example: digits [1 0 1 1], slots [5 9] -> [9 5 10 11], and slots becomes [6 12].
__device__ int take_slot(int *slots, unsigned digit)
{
    // TODO(2): In part 2, count the earlier lanes that share this one's digit (about 7 lines).
    //          Which lane moves the slot on, and when may it?
    return 0;
}

// The sum of the values of the block's threads before this one. All must call it.
__device__ int sum_before(int own)
{
    // TODO(3): In part 3, scan one value for each thread (about 12 lines).
    return 0;
}

// Moves each tile's keys to `out`. Those with one digit go side by side, in the order that they
// came in, from the place that the scan of count_digits' counts gives.
// Launch: one block for each tile: of one warp in part 2, and of THREADS threads in part 3.
__global__ void scatter(const unsigned *in, int n, int shift, const int *places, unsigned *out)
{
    // TODO(4): From part 2 on, move this tile's keys (about 11 lines, and 28 in part 3).
    //          In part 2, start the slots at the tile's places, and take a row of 32 at a time.
    //          In part 3, put the tile in order in shared memory, and store it from there.
}

// Check: make check
void sort(const unsigned *in, int n, unsigned *out)
{
    // TODO(5): For each digit from the lowest: count, scan and scatter (about 10 lines).
    //          In part 1 a digit is one bit, and you add two small kernels of your own.
    //          Which buffer must the first pass write, if the last is to write `out`?
}
