// The phrases that findings about races share.
#ifndef EMU_RACE_WORDING_H
#define EMU_RACE_WORDING_H

#include "emu/checks/race/check.h"

#define RACE_STREAM_FIX                                                                            \
    "Put both in one stream, or make the later one wait with cudaStreamWaitEvent or "              \
    "cudaStreamSynchronize."

enum { RACE_NAME_BYTES = 256, RACE_SENTENCE_BYTES = 1280 };

const char *race_verb_of(const RaceRecord *record);

// The user's line: for one of the toolkit's own kernels, the host call that launched it.
EmuPlace race_place_of(const RaceCheck *check, const RaceRecord *record);

void race_name_thread(const RaceCheck *check, const RaceRecord *record, unsigned lane,
                      char text[RACE_NAME_BYTES]);

// A race between streams is mended where the launches are, and both may be of one kernel.
void race_name_launch(const RaceCheck *check, const RaceRecord *record, char text[RACE_NAME_BYTES]);

// An element is as wide as the access, which is all that is known of its type.
void race_name_global(const RaceCheck *check, const EmuAllocation *allocation, size_t offset,
                      unsigned width, char text[RACE_NAME_BYTES]);

// Such as "tile[3]", with " of block 1" if its owner's number is not the record's.
void race_name_shared(const RaceCheck *check, const RaceRecord *record, uint32_t owner,
                      uint32_t offset, unsigned width, char text[RACE_NAME_BYTES]);

// What one lane of an access touches, in shared or global memory.
void race_name_location(const RaceCheck *check, const RaceRecord *record, const EmuAccess *access,
                        unsigned lane, char text[RACE_NAME_BYTES]);

#endif
