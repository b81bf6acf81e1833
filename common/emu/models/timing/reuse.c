#include "emu/models/timing/reuse.h"

#include <math.h>
#include <string.h>

// A float's exponent and first bit, which are the same on every machine, as log2f's last are not.
static uint8_t bucket_of(float amount)
{
    enum { HALF_OCTAVE_SHIFT = 22, BITS_OF_ONE = 0x3F800000 };
    if (!(amount > 1))
        return 0;
    uint32_t bits;
    memcpy(&bits, &amount, sizeof bits);
    const uint32_t bucket = (bits - BITS_OF_ONE) >> HALF_OCTAVE_SHIFT;
    return bucket < AGE_BUCKETS ? bucket : AGE_BUCKETS - 1;
}

Ages reuse_ages_within(Pace pace, uint32_t earlier_block, Use earlier, uint32_t block,
                       uint32_t round)
{
    enum { ROUNDS_OF_A_BATCH = 8, ROUNDS_OF_A_FILL = 32 };
    float in_step = (float)round - (float)earlier.round, in_order = INFINITY;
    int64_t waves = 0;
    if (block != earlier_block) {
        waves = (int64_t)(block / pace.resident) - earlier_block / pace.resident;
        in_step += (float)waves * pace.rounds_per_block;
        in_order = fabsf((float)((int64_t)block - earlier_block)) * pace.rounds_per_block /
                   (float)pace.resident;
    }
    // A warp issues its next few requests together, sooner than the other warps all have a turn.
    in_step = fabsf(in_step);
    in_step *= block == earlier_block && in_step <= ROUNDS_OF_A_BATCH ? 0.5f : 1;
    const uint8_t age = bucket_of(AGE_TICKS_PER_ROUND * (in_step < in_order ? in_step : in_order));
    const bool same_fill = !waves && in_step <= ROUNDS_OF_A_FILL && earlier.fill_age > age;
    return (Ages){age, same_fill && round == earlier.fill_round ? earlier.fill_age : age,
                  same_fill};
}

uint32_t reuse_begin(History *history, uint64_t blocks)
{
    EMU_PUSH(history->stretches,
             (Stretch){history->blocks + 1, blocks, history->bursts, history->bursts});
    history->blocks += blocks;
    return history->stretches.count - 1;
}

Ages reuse_ages_since(const History *history, Use earlier)
{
    if (!earlier.block)
        return (Ages){AGE_NEVER, AGE_NEVER, false};
    uint32_t low = 0, high = history->stretches.count;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        *(history->stretches.items[middle].first_block <= earlier.block ? &low : &high) = middle;
    }
    const Stretch *stretch = &history->stretches.items[low];
    const double share = (double)(earlier.block - stretch->first_block) / stretch->blocks;
    const double then =
        stretch->bursts_before + share * (stretch->bursts_after - stretch->bursts_before);
    const uint8_t age = AGE_EARLIER + bucket_of((float)(history->bursts - then));
    return (Ages){age, age, false};
}
