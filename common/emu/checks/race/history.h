// The full check. For each word that an access touches, it goes through the word's cells
// (shadow.h):
//
//   1. If one conflicts with the access (relation.h) and is not ordered before it (order.h), the
//   two
//      are reported.
//   2. If one is ordered before the access, which would expose any later race in its stead, it
//   goes.
//   3. The access gets a cell of its own.
#ifndef EMU_RACE_HISTORY_H
#define EMU_RACE_HISTORY_H

#include "emu/checks/race/access.h"

// For some of the access's lanes.
void race_history_check(RaceCheck *check, RaceBlock *block, RaceShadow *shadow,
                        const EmuAccess *access, uint32_t lanes);

// For all of an access to the shared memory of `owner`, whose shadow that is.
void race_history_check_shared(RaceCheck *check, RaceBlock *block, RaceBlock *owner,
                               RaceShadow *shadow, const EmuAccess *access);

// For an access that was made at an earlier `time`, raced with nothing, and carried no signal.
void race_history_replay(RaceCheck *check, RaceBlock *block, RaceShadow *shadow,
                         const EmuAccess *access, uint32_t time);

#endif
