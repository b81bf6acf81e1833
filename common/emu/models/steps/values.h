// Follows the values of one warp's variables.
//
// The executor shares a row among registers that are never live together, so a variable's value is
// gone from there after its last use. Each is therefore copied as it is assigned.
#ifndef EMU_STEPS_VALUES_H
#define EMU_STEPS_VALUES_H

#include "emu/models/steps/places.h"

typedef struct StepsValues StepsValues;

StepsValues *steps_values_new(void);
void steps_values_free(StepsValues *values); // May be NULL.

// These lanes are about to run an instruction that has moves.
void steps_values_expect(StepsValues *values, const StepsSite *site, uint32_t lanes);

// Makes the moves of the instructions that have run. One in which lanes may wait, as a shuffle, has
// run only for the lanes that are now `running` again.
void steps_values_settle(StepsValues *values, EmuWarp *warp, uint32_t running);

// Writes what has changed since this was last called, with the recorder's open step at its end.
void steps_values_write(StepsRecorder *recorder, StepsValues *values);

#endif
