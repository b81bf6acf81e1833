// How long ago a piece of memory was last used, on a card's own clock. With the distribution of
// those times, the hit rate follows for a cache of any size.
//
// The emulator runs one block after another, and a card runs a wave of them side by side. So time
// is counted in rounds: in one, each resident warp makes one request to global memory. Two uses are
// as close as the nearer of two views has them:
// - in step: blocks begin in waves and keep pace, which is how tiles of a product share their rows;
// - in order: blocks begin one by one, at the card's rate, which fits neighbours and random access.
#ifndef EMU_REUSE_H
#define EMU_REUSE_H

#include <stdbool.h>

#include "emu/base/heap.h"

// An age is a bucket of half an octave. A greater one is older.
enum {
    AGE_BUCKETS = 64,
    AGE_TICKS_PER_ROUND = 1024, // Within a launch, bucket 0 is one tick.
    AGE_EARLIER = AGE_BUCKETS,  // From here on: bursts first touched since an earlier operation.
    AGE_NEVER = 2 * AGE_BUCKETS,
    AGE_COUNT,
};

// What DRAM moves at once, and L2's reuse is followed in.
enum { BURST_BYTES = 64 };

// The latest use of one piece of memory, and the use that fetched it. Warps that ask for it in the
// same round as that one wait just as long, though the emulator runs them later.
typedef struct {
    uint32_t block; // 0 if there was none.
    uint32_t round : 31;
    uint32_t dirty : 1;
    uint32_t fill_round : 24;
    uint32_t fill_age : 8;
} Use;

// How the blocks that share one cache go by.
typedef struct {
    uint32_t resident;
    float rounds_per_block;
} Pace;

typedef struct {
    uint8_t of_data, of_wait;
    bool same_fill; // The two are so close that the earlier one's fetch serves both.
} Ages;

// For two uses in one launch. Blocks count from 0, among those that share the cache.
Ages reuse_ages_within(Pace pace, uint32_t earlier_block, Use earlier, uint32_t block,
                       uint32_t round);

static inline Use reuse_after(Use earlier, Ages ages, uint32_t block, uint32_t round)
{
    return (Use){block, round, false, ages.same_fill ? earlier.fill_round : round,
                 ages.same_fill ? earlier.fill_age : ages.of_data};
}

// The blocks of all operations are numbered on from 1, and a copy counts as blocks too.
typedef struct {
    uint32_t first_block, blocks;
    double bursts_before, bursts_after;
} Stretch;

typedef struct {
    EMU_ARRAY(Stretch) stretches;
    uint32_t blocks;
    double bursts; // Summed over operations: those that each touched.
} History;

// Returns the index of a new stretch.
uint32_t reuse_begin(History *history, uint64_t blocks);

// For a use by another operation.
Ages reuse_ages_since(const History *history, Use earlier);

#endif
