// The launches that the check still remembers, whose blocks it numbers in one sequence.
#ifndef EMU_RACE_LAUNCHES_H
#define EMU_RACE_LAUNCHES_H

#include "emu/device/events.h"

// Blocks of one launch that began in index order, with no other launch's in between.
typedef struct {
    EmuLaunch launch; // Without its parameters.
    uint64_t first_index;
    uint32_t first_number;
} RaceBlockRun;

// All zeros is none.
typedef struct {
    EMU_ARRAY(RaceBlockRun) runs;
    uint32_t next_number;
} RaceLaunches;

// Counts a block that has begun, and returns its number.
uint32_t race_launches_number(RaceLaunches *launches, const EmuResident *block);

// The run that a numbered block belongs to, valid until the next block begins.
const RaceBlockRun *race_launches_find(const RaceLaunches *launches, uint32_t number);

void race_launches_forget(RaceLaunches *launches);

#endif
