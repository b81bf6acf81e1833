// Memory as arrays: an allocation, or one shared variable of one block.
//
// Every write is noted, in the window or not, so that it is known which bytes were never written
// and who wrote each word last. A write that is not recorded makes its chunk stale, and a stale
// chunk is written out again before a recorded step needs it.
#ifndef EMU_STEPS_ARRAYS_H
#define EMU_STEPS_ARRAYS_H

#include "emu/models/steps/recorder.h"

// Launch 0 is the host, whose `block` is the number of a copy from 1, or 0 if nobody wrote.
typedef struct {
    uint64_t launch : 24, block : 35, warp : 5;
} StepsWriter;

typedef struct StepsArray {
    const EmuAllocation *allocation; // NULL if it is shared.
    const PtxVariable *variable;     // If it is shared.
    StepsPart part;                  // Likewise: the whole of it, or one member.
    const uint8_t *data;             // Likewise; an allocation's may go.
    uint64_t address;                // As a pointer to it holds it.
    uint32_t start;                  // In the block's shared memory.
    size_t bytes;

    uint32_t number; // In the recording, from 1; 0 until it is declared.
    bool has_shape, has_type, has_stale;
    EmuArrayShape shape;

    uint8_t *is_written;  // By byte.
    uint8_t *is_current;  // By chunk.
    StepsWriter *writers; // By word.
    uint32_t *steps;      // By word: the window's step that wrote it last, + 1.
} StepsArray;

typedef struct {
    EmuTransfer transfer;
    uint32_t launches; // That had begun by then.
} StepsCopy;

typedef struct StepsArrays {
    EMU_ARRAY(StepsArray *) global;  // Freed ones too, since outputs are judged after their free.
    EMU_ARRAY(StepsArray *) on_host; // Those of them that host code may write unseen.
    EMU_ARRAY(StepsCopy) copies;
    uint32_t declared;
    size_t spent_on_wholes; // Bytes that were written out only for the look of a whole array.

    // An atomic's record waits until its results can be read.
    struct {
        StepsArray *array;
        EmuAccess access;
        uint32_t offsets[EMU_WARP_SIZE];
    } atomic;
} StepsArrays;

// arrays.c

void steps_arrays_free(StepsArrays *arrays);
StepsArray *steps_array_of(StepsRecorder *recorder, EmuAllocation *allocation);

void steps_shared_begin(StepsRecorder *recorder, const EmuBlock *block);
void steps_shared_end(StepsBlock *own);
StepsArray *steps_shared_at(const StepsBlock *own, uint32_t offset); // NULL if none holds it.

// Writes its record unless that has been done, and returns its number.
uint32_t steps_declare_array(StepsRecorder *recorder, StepsArray *array);

// Says what the cells are, by the entry of an array's type or a pointer's target, unless known.
void steps_give_type(StepsRecorder *recorder, StepsArray *array, Dwarf *dwarf, uint32_t type,
                     bool is_target);

void steps_note_write(StepsArray *array, size_t offset, size_t bytes, StepsWriter writer);
void steps_make_stale(StepsArray *array, size_t offset, size_t bytes);

// Write out what is stale: of these bytes; or of the whole array, if that is small.
void steps_reveal(StepsRecorder *recorder, StepsArray *array, size_t offset, size_t bytes);
void steps_reveal_whole(StepsRecorder *recorder, StepsArray *array);

// accesses.c. `in_step` says that the open step made the access.

void steps_on_access(StepsRecorder *recorder, const EmuAccess *access, bool in_step);
void steps_on_bad_access(StepsRecorder *recorder, const EmuBadAccess *access);
void steps_finish_atomic(StepsRecorder *recorder);
void steps_note_copy(StepsRecorder *recorder, const EmuTransfer *transfer);
void steps_write_copy(StepsRecorder *recorder, const EmuTransfer *transfer);

#endif
