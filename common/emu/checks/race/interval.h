// The fast path for shared memory. A barrier interval is what a block does between two full
// barriers. The second wipes the history of its shared memory, so an interval without a race need
// leave no trace, and it is enough to see that it has none.
//
// Accesses are appended to a log, and go through the cheapest filter that can rule out a race. When
// one no longer can, the whole log is handed to the next. The last is the full check (history.h),
// which also takes over if threads synchronise by anything but a whole warp's __syncwarp(). It
// alone reports races, so the filters change no finding. Every barrier starts again from the first.
#ifndef EMU_RACE_INTERVAL_H
#define EMU_RACE_INTERVAL_H

#include "emu/checks/race/access.h"
#include "emu/checks/race/bitmaps.h"
#include "emu/checks/race/clusters.h"
#include "emu/checks/race/tags.h"

typedef enum {
    RACE_NO_FILTER, // All accesses are loads, or all are atomics.
    RACE_BITMAPS,   // For coalesced accesses and broadcasts.
    RACE_TAGS,      // For any pattern, and across __syncwarp().
    RACE_FULL_CHECK,
} RaceFilter;

// All zeros is an interval that has just begun.
typedef struct {
    uint8_t *log; // RaceLogged after RaceLogged.
    uint32_t log_bytes, log_capacity;
    uint8_t kinds;  // A bit for each EmuAccessKind in the log, while there is no filter.
    uint8_t widths; // Its lowest bit is the `bytes` of the narrowest access in the log.
    uint8_t filter; // RaceFilter
    RaceBitmaps bitmaps;
    RaceTags tags;
    RaceShadow shadow; // Empty except in the full check.
} RaceInterval;

// What the check keeps in a resident block's `shadows`.
struct RaceResident {
    RaceInterval interval;
    RaceBlock order;
    RaceMember member;
};

// Checks and remembers an access to shared memory.
void race_interval_check(RaceCheck *check, RaceResident *resident, const EmuAccess *access);

// Must come before anything that orders only some lanes of a warp against others, or another warp.
void race_interval_leave_fast_path(RaceCheck *check, RaceResident *resident);

// At a full barrier, and at the end of a block. The next interval begins.
static inline void race_interval_end(RaceInterval *interval, RacePool *pool)
{
    if (interval->filter == RACE_FULL_CHECK)
        race_shadow_clear(pool, &interval->shadow);
    interval->log_bytes = 0;
    interval->kinds = interval->widths = 0;
    interval->filter = RACE_NO_FILTER;
}

void race_interval_free(RaceInterval *interval, RacePool *pool);

#endif
