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
    __shared__ int counts[DIGITS];
    const int first = blockIdx.x * TILE, digit = threadIdx.x;
    counts[digit] = 0;
    __syncthreads(); // The counts are cleared before anyone adds to them.
    for (int i = first + threadIdx.x; i < min(n, first + TILE); i += THREADS)
        atomicAdd(&counts[digit_of(in[i], shift)], 1);
    __syncthreads(); // All have counted before the counts are read.
    const int cell = digit * gridDim.x + blockIdx.x;
    scratch.counts[cell] = scratch.places[cell] = counts[digit];
}

// Takes the next free slot of each lane's digit, and moves `slots` on. Lanes with the same digit
// get theirs in the order of the lanes. All 32 must call it, and `slots` is the warp's own.
// Example: digits [1 0 1 1], slots [5 9] -> [9 5 10 11], and slots becomes [6 12].
__device__ int take_slot(int *slots, unsigned digit)
{
    const unsigned lane = threadIdx.x % WARP, same = __match_any_sync(ALL_LANES, digit);
    const int slot = slots[digit] + __popc(same & ~(ALL_LANES << lane));
    __syncwarp(); // All have read their digit's next slot before its last lane moves that on.
    if (same >> lane == 1)
        slots[digit] = slot + 1;
    __syncwarp(); // It has moved before the next keys read it.
    return slot;
}

// The sum of the values of the block's threads before this one. All must call it.
__device__ int sum_before(int own)
{
    __shared__ int warp_sums[WARPS];
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int through_own = own;
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int left = __shfl_up_sync(ALL_LANES, through_own, distance);
        through_own += lane >= distance ? left : 0;
    }
    if (lane == WARP - 1)
        warp_sums[warp] = through_own;
    __syncthreads(); // Every warp's sum is written before any is read.
    for (int other = 0; other < warp; other++)
        through_own += warp_sums[other];
    return through_own - own;
}

// Moves each tile's keys to `out`. Those with one digit go side by side, in the order that they
// came in, from the place that the scan of count_digits' counts gives.
// Launch: one block for each tile: of one warp in part 2, and of THREADS threads in part 3.
__global__ void scatter(const unsigned *in, int n, int shift, const int *places, unsigned *out)
{
    __shared__ unsigned ordered[TILE];
    __shared__ int slots[WARPS][DIGITS], to_place[DIGITS];
    const int warp = threadIdx.x / WARP, digit = threadIdx.x, first = blockIdx.x * TILE;
    for (int other = 0; other < WARPS; other++)
        slots[other][digit] = 0;
    __syncthreads(); // The slots are cleared before any is taken.

    // The last tile is filled up with the greatest key, which stays at its end.
    unsigned keys[ROWS], ranks[ROWS]; // A rank counts among the warp's keys with that digit.
    for (int row = 0; row < ROWS; row++) {
        const int i = first + (warp * ROWS + row) * WARP + threadIdx.x % WARP;
        keys[row] = i < n ? in[i] : UINT_MAX;
    }
    for (int row = 0; row < ROWS; row++)
        ranks[row] = take_slot(slots[warp], digit_of(keys[row], shift));
    __syncthreads(); // Every warp has counted before the counts are added up.

    int in_tile = 0;
    for (int other = 0; other < WARPS; other++)
        in_tile += slots[other][digit];
    int slot = sum_before(in_tile);
    to_place[digit] = places[digit * gridDim.x + blockIdx.x] - slot;
    for (int other = 0; other < WARPS; other++) {
        const int count = slots[other][digit];
        slots[other][digit] = slot;
        slot += count;
    }
    __syncthreads(); // The counts have become each warp's first slots before they are read.

    for (int row = 0; row < ROWS; row++)
        ordered[slots[warp][digit_of(keys[row], shift)] + ranks[row]] = keys[row];
    __syncthreads(); // The tile is in order before it is stored.
    for (int i = threadIdx.x; i < min(TILE, n - first); i += THREADS)
        out[to_place[digit_of(ordered[i], shift)] + i] = ordered[i];
}

// Check: make check
void sort(const unsigned *in, int n, unsigned *out)
{
    const int tiles = ceil_div(n, TILE);
    const Scratch scratch = scratch_for(n, DIGITS * tiles);
    for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        unsigned *to = shift / DIGIT_BITS % 2 ? out : scratch.keys; // The last pass is an odd one.
        count_digits<<<tiles, THREADS>>>(in, n, shift, scratch);
        exclusive_scan(scratch.counts, DIGITS * tiles, scratch.places);
        scatter<<<tiles, THREADS>>>(in, n, shift, scratch.places, to);
        CUDA_CHECK(cudaGetLastError());
        in = to;
    }
}
