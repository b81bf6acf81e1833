// The limits of a stretch of work in which blocks may be skipped, and what came of it.
// device/sampling.h has the method. Work is counted in what a plain warp instruction takes to run.
#ifndef EMU_SAMPLE_H
#define EMU_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    EMU_STOP_NONE,
    EMU_STOP_DEPENDED,    // Something could have depended on a block that was skipped.
    EMU_STOP_THIN_SAMPLE, // The sampled blocks did too little, beside what ran before them.
    EMU_STOP_TOO_COSTLY,  // It has taken `most_work`, or clearly will.
    EMU_STOP_TOO_MANY_CYCLES,
    EMU_STOP_TOO_MANY_OPERATIONS,
} EmuStop;

typedef struct {
    EmuStop stop;
    uint64_t work, launches, operations; // Operations are launches, copies, fills and events.
    double projected_work;               // Of the whole stretch, if that was too costly.
    double least_cycles;                 // For the schedulers to issue all blocks' instructions.
    int64_t allocations_kept;            // Those made, less those freed.

    // Of the launch that was sampled; all zeros if none was.
    uint64_t grid_blocks, first_blocks, sampled_blocks, strata;
} EmuSample;

typedef struct {
    uint64_t sample_work;    // What a sample aims to take. With 0, no block is skipped.
    uint64_t whole_launches; // Nor is any in so many launches from the first.
    uint64_t most_work, most_operations;
    double most_cycles;
    void (*give_up)(const EmuSample *sample); // Must not return.

    // The allocation that a sampled launch is to make. With NULL, no block is skipped.
    const void *result;
    size_t result_bytes;
    // A bit for each of those bytes, clear at first. They are set where that launch's first blocks
    // stored, and where its sampled ones did.
    uint16_t *stored_first, *stored_in_sample;
} EmuSampling;

#endif
