// The state that the recorder's parts share.
#ifndef EMU_STEPS_RECORDER_H
#define EMU_STEPS_RECORDER_H

#include "emu/device/executor.h"
#include "emu/models/steps/symbols.h"
#include "emu/models/steps/window.h"

// With the sources and the script, this keeps a page under 5 MB.
enum { STEPS_MAX_BYTES = 4000000 };

typedef struct {
    EmuOperation operation;
    const EmuKernel *kernel;
    uint32_t grid[3], block[3];
    bool is_declared, has_shown_arguments;
} StepsLaunch;

// A resident block's, in its `shadows`.
typedef struct {
    uint32_t launch; // From 1.
    uint32_t warps;  // A bit for each that is in the window.
    uint32_t number; // In the recording, from 1; 0 until it is declared.
    EMU_ARRAY(struct StepsArray *) shared;
    struct StepsValues *values[EMU_MAX_WARPS];
} StepsBlock;

// The step in progress, if `warp` is not NULL.
typedef struct {
    EmuBlock *block;
    EmuWarp *warp;
    struct StepsSite *site; // Of its latest instruction.
    uint32_t lanes, accesses;
    const EmuInstruction *lowest; // That it has run in its own frame.
    bool has_lapped;
} StepsOpenStep;

typedef struct {
    EmuObserver observer;
    StepsOutput out;
    StepsWindow window;
    uint64_t step_count; // Of the window's steps that have ended, whether written or not.
    bool is_writing;     // The step in progress, or else the last, is written.
    bool is_full;

    StepsOpenStep open;

    EMU_ARRAY(StepsLaunch) launches;
    EmuTable launch_numbers;        // By operation.
    uint32_t latest_launch;         // The one that ran last.
    EMU_ARRAY(StepsBlock *) blocks; // One for each resident there has been.
    uint32_t declared_blocks, finding_count;

    EMU_ARRAY(StepsSymbols *) modules;
    struct StepsPlaces *places;
    struct StepsArrays *arrays;
} StepsRecorder;

static inline StepsBlock *steps_block_of(const StepsRecorder *recorder, const EmuBlock *block)
{
    return block->resident.shadows[recorder->observer.id];
}

static inline StepsSymbols *steps_symbols_of(StepsRecorder *recorder, const EmuModule *module)
{
    for (uint32_t i = 0; i < recorder->modules.count; i++)
        if (recorder->modules.items[i]->module == module)
            return recorder->modules.items[i];
    EMU_PUSH(recorder->modules, steps_symbols_new(module));
    return recorder->modules.items[recorder->modules.count - 1];
}

// launches.c. Each writes its record unless that has been done.
void steps_declare_launch(StepsRecorder *recorder, uint32_t number);
void steps_declare_block(StepsRecorder *recorder, EmuBlock *block);

// Where each split of a warp stands: `running`, if it is one of them, before `instruction`.
// Places must be declared before the record that lists them begins.
typedef struct {
    uint32_t count;
    uint32_t items[EMU_WARP_SIZE][3]; // Lanes, place and EmuSplitState.
} StepsSplits;
StepsSplits steps_splits_of(StepsRecorder *recorder, const EmuBlock *block, const EmuWarp *warp,
                            const EmuSplit *running, const EmuInstruction *instruction);
void steps_put_splits(StepsOutput *out, const StepsSplits *splits);

#endif
