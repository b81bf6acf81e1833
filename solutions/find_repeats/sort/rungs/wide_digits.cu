// Four passes in place of 32. A pass counts each tile's digits, and scans the counts. A warp then
// walks its tile and stores each key straight to its place, so the stores are scattered.
#include "scratch.cuh"

enum { WARP = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, TILE = 2048 };
#define ALL_LANES 0xffffffffu

static __device__ unsigned digit_of(unsigned key, int shift)
{
    return key >> shift & (DIGITS - 1);
}

// Takes a slot for each of a warp's keys. Those with the same digit keep the order of their lanes.
static __device__ int take_slot(int *slots, unsigned digit)
{
    const unsigned lane = threadIdx.x % WARP, same = __match_any_sync(ALL_LANES, digit);
    const int slot = slots[digit] + __popc(same & ~(ALL_LANES << lane));
    __syncwarp(); // All have read their digit's next slot before its last lane moves that on.
    if (same >> lane == 1)
        slots[digit] = slot + 1;
    __syncwarp(); // It has moved before the next keys read it.
    return slot;
}

// Launch: one block of DIGITS threads for each tile.
static __global__ void count_digits(const unsigned *in, int n, int shift, Scratch scratch)
{
    __shared__ int own[DIGITS];
    own[threadIdx.x] = 0;
    __syncthreads(); // The counts are cleared before anyone adds to them.
    for (int i = threadIdx.x; i < TILE; i += DIGITS)
        if (blockIdx.x * TILE + i < n)
            atomicAdd(&own[digit_of(in[blockIdx.x * TILE + i], shift)], 1);
    __syncthreads(); // All have counted before the counts are read.
    const int slot = threadIdx.x * gridDim.x + blockIdx.x;
    scratch.counts[slot] = scratch.places[slot] = own[threadIdx.x];
}

// Launch: one block of one warp for each tile.
static __global__ void scatter(const unsigned *in, int n, int shift, const int *places,
                               unsigned *out)
{
    __shared__ int slots[DIGITS];
    for (int digit = threadIdx.x; digit < DIGITS; digit += WARP)
        slots[digit] = places[digit * gridDim.x + blockIdx.x];
    __syncwarp(); // The slots are written before any is taken.
    for (int row = 0; row < TILE / WARP; row++) {
        const int i = blockIdx.x * TILE + row * WARP + threadIdx.x;
        const unsigned key = i < n ? in[i] : 0; // Those past the end take their slots last.
        const int place = take_slot(slots, digit_of(key, shift));
        if (i < n)
            out[place] = key;
    }
}

void sort(const unsigned *in, int n, unsigned *out)
{
    const int tiles = ceil_div(n, TILE);
    const Scratch scratch = scratch_for(n, DIGITS * tiles);
    for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        unsigned *to = shift / DIGIT_BITS % 2 ? out : scratch.keys;
        count_digits<<<tiles, DIGITS>>>(in, n, shift, scratch);
        exclusive_scan(scratch.counts, DIGITS * tiles, scratch.places);
        scatter<<<tiles, WARP>>>(in, n, shift, scratch.places, to);
        in = to;
    }
    CUDA_CHECK(cudaGetLastError());
}
