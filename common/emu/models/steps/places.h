// What a site means to a reader: a line, the variables in scope there, and those that it sets.
#ifndef EMU_STEPS_PLACES_H
#define EMU_STEPS_PLACES_H

#include "emu/models/steps/recorder.h"

// A variable in one chain of calls. Each of its fields has a slot, in which a warp keeps a value
// for each lane.
typedef struct {
    const StepsVariable *variable;
    const EmuContext *context;
    uint32_t first_slot;
    bool is_declared;
} StepsInstance;

// After an instruction, a slot takes one of its results, another slot's value, or a constant.
// Registers that variables are bound to have slots too, which are never written out.
typedef struct {
    enum { STEPS_RESULT, STEPS_SLOT, STEPS_CONSTANT } source;
    uint32_t slot;
    StepsInstance *instance; // NULL for a register's slot.
    uint64_t value;          // Which result, which slot, or the constant.
} StepsMove;

typedef struct StepsSite {
    EmuContext *context;
    const EmuInstruction *instruction;
    EmuPlace line;
    const EmuContext *frame; // The one whose line that is.
    EMU_ARRAY(StepsInstance *) visible;
    EMU_ARRAY(StepsMove) moves; // In order.
    uint32_t place;             // In the recording, from 1; 0 until it is declared.
} StepsSite;

struct StepsPlaces *steps_places_new(void);
void steps_places_free(struct StepsPlaces *places);

StepsSite *steps_site(StepsRecorder *recorder, const EmuGrid *grid, EmuContext *context,
                      uint32_t pc);

// These write a place's record unless there is one like it, and return its number; 0 for no line.
uint32_t steps_declare_site(StepsRecorder *recorder, StepsSite *site);
uint32_t steps_declare_line(StepsRecorder *recorder, EmuPlace line);

#endif
