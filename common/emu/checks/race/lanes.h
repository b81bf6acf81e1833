// Sets of a warp's lanes, one bit each.
#ifndef EMU_RACE_LANES_H
#define EMU_RACE_LANES_H

#include "emu/device/events.h"

// For these two, the set must not be empty.
static inline unsigned race_lowest(uint32_t set)
{
    return (unsigned)__builtin_ctz(set);
}

static inline unsigned race_highest(uint32_t set)
{
    return 31 - (unsigned)__builtin_clz(set);
}

static inline bool race_several(uint32_t set)
{
    return (set & (set - 1)) != 0;
}

// The lowest `count` bits, for a count from 1 to 32.
static inline uint32_t race_first_bits(unsigned count)
{
    return UINT32_MAX >> (32 - count);
}

#endif
