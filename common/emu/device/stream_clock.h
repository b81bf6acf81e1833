// Vector clocks over streams: which queued work a stream, an event or the host is ordered after.
//
// Each stream numbers the work that is issued to it, step by step, along a timeline of its own. A
// clock holds a step for every timeline, and stands for all the work up to those steps. So if
// stream 2 waits for an event that was recorded after step 5 of stream 1, its next step, say 3, has
// the clock {1: 5, 2: 3}. One piece of work comes before another if the other's clock includes it.
#ifndef EMU_STREAM_CLOCK_H
#define EMU_STREAM_CLOCK_H

#include <stdbool.h>

#include "emu/base/heap.h"

// The host has a clock too, but takes no steps.
enum { EMU_HOST_TIMELINE = 0, EMU_MAX_TIMELINES = 1024 };

struct EmuOtherSteps {
    uint32_t timelines;
    uint32_t steps[];
};

// A step on one timeline, and all that comes before it. Cheap to copy and to keep.
typedef struct {
    uint32_t timeline, step;
    const struct EmuOtherSteps *others; // Shared between clocks, and never changed.
} EmuStreamClock;

// The last step on `timeline` that the clock includes; 0 if there is none.
static inline uint32_t emu_stream_clock_step_on(EmuStreamClock clock, uint32_t timeline)
{
    if (timeline == clock.timeline)
        return clock.step;
    return clock.others && timeline < clock.others->timelines ? clock.others->steps[timeline] : 0;
}

static inline bool emu_stream_clock_includes(EmuStreamClock clock, EmuStreamClock earlier)
{
    return earlier.step <= emu_stream_clock_step_on(clock, earlier.timeline);
}

// Puts `clock` after `earlier`. From then on it may refer to memory in the arena.
void emu_stream_clock_follow(EmuArena *arena, EmuStreamClock *clock, EmuStreamClock earlier);

#endif
