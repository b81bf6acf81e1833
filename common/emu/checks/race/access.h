// One memory instruction on its way through the full check.
#ifndef EMU_RACE_ACCESS_H
#define EMU_RACE_ACCESS_H

#include "emu/checks/race/order.h"
#include "emu/checks/race/shadow.h"

typedef struct RaceCheck RaceCheck;

typedef struct {
    const EmuAccess *event;
    RaceCheck *check;
    RaceBlock *block, *owner; // The second's shared memory it is, if it is shared.
    RaceShadow *shadow;

    uint64_t number; // Unique, and never 0.
    RaceRecord record;
    uint32_t record_index;

    // The last finding raised, so that 32 lanes do not each raise it again.
    EmuSite reported_site;
    EmuSeverity reported_severity;
} RaceAccess;

static inline bool race_is_plain(const EmuAccess *access)
{
    return access->order == EMU_PLAIN && access->kind != EMU_ATOMIC;
}

static inline bool race_is_broadcast(const EmuAccess *access)
{
    return access->span == EMU_WARP_SIZE && !access->stride;
}

#endif
