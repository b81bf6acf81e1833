#include "emu/device/stream_clock.h"

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t timelines_of(EmuStreamClock clock)
{
    return larger(clock.timeline + 1, clock.others ? clock.others->timelines : 0);
}

static bool adds_order(EmuStreamClock clock, EmuStreamClock earlier)
{
    if (earlier.timeline != EMU_HOST_TIMELINE)
        return !emu_stream_clock_includes(clock, earlier);
    for (uint32_t timeline = 0; timeline < timelines_of(earlier); timeline++)
        if (emu_stream_clock_step_on(earlier, timeline) > emu_stream_clock_step_on(clock, timeline))
            return true;
    return false;
}

void emu_stream_clock_follow(EmuArena *arena, EmuStreamClock *clock, EmuStreamClock earlier)
{
    // Work that stays on one stream takes this way out, and so takes no memory.
    if (!adds_order(*clock, earlier))
        return;
    const uint32_t timelines = larger(timelines_of(*clock), timelines_of(earlier));
    struct EmuOtherSteps *others =
        emu_arena_take(arena, sizeof *others + timelines * sizeof *others->steps);
    others->timelines = timelines;
    for (uint32_t timeline = 0; timeline < timelines; timeline++)
        others->steps[timeline] = larger(emu_stream_clock_step_on(*clock, timeline),
                                         emu_stream_clock_step_on(earlier, timeline));
    clock->others = others;
}
