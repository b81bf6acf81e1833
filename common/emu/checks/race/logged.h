// An access to shared memory as the log of a barrier interval keeps it, without its data.
#ifndef EMU_RACE_LOGGED_H
#define EMU_RACE_LOGGED_H

#include "emu/device/events.h"

typedef struct {
    EmuSite site;
    uint32_t lanes;
    uint32_t
        origin; // With a span of 32, lane l is at origin + l * stride, and `offsets` is absent.
    int32_t stride;
    uint8_t kind, bytes, warp; // These and the next are as in EmuAccess.
    uint8_t span;
    uint8_t order : 5, compares : 1, updates : 1, backwards : 1;
    uint16_t ticks; // As in RaceWarp.
    uint32_t offsets[];
} RaceLogged;

static inline uint32_t race_logged_offset(const RaceLogged *access, unsigned lane)
{
    return access->span == EMU_WARP_SIZE ? access->origin + lane * (uint32_t)access->stride
                                         : access->offsets[lane];
}

#endif
