// The insides of the queue, shared by its parts: queue.c chooses what to run, task.c runs it,
// overlap.c takes over while a kernel waits, and operation.c answers questions about order.
#ifndef EMU_TASK_H
#define EMU_TASK_H

#include <stdalign.h>

#include "emu/device/queue.h"

// How many warp instructions a grid runs before the queue looks at how it fares.
enum { EMU_SLICE_INSTRUCTIONS = 1 << 22 };

// What is known of a piece of work from the time that it is issued.
typedef struct {
    EmuStreamClock clock;
    EmuHostSite *site;
    uint64_t serial; // How much work was issued before it.
} EmuIssue;

// How a launch fared in its latest slice.
typedef enum {
    EMU_TASK_WORKING,
    EMU_TASK_POLLING, // It polled, and changed no memory. It may be waiting, or may end by itself.
    EMU_TASK_STALLED, // It cannot go on until memory changes.
    EMU_TASK_ENDED,   // The task is gone.
} EmuTaskState;

// One piece of work. A launch stays first on its timeline from its beginning to its end.
typedef struct EmuTask {
    struct EmuTask *next; // On its timeline.
    EmuIssue issue;
    double issued_ms;
    EmuWork *work;
    EmuLaunch *launch; // In the payload; NULL for other work.

    // For a launch that has begun.
    EmuGrid *grid;
    EmuTaskState state;
    uint64_t epoch;                  // The device's, at the end of its latest slice.
    EmuSite polling_site;            // The latest that it has had.
    bool polled;                     // In its latest slice, whatever else it did.
    uint64_t rereading_instructions; // Of the latest slices in a row that had a rereading site.
    bool needed_overlap; // It was stuck, and so other work had to begin before it ended.
    bool takes_turns;    // It has been seen to wait for other work, so its slices are short.
    bool has_warned;

    alignas(max_align_t) uint8_t payload[];
} EmuTask;

typedef struct {
    EmuTask *first, *last;
    uint32_t last_step_run;
} EmuTimeline;

typedef struct EmuQueue {
    EmuTimeline timelines[EMU_MAX_TIMELINES];
    uint32_t timeline_count; // Those used so far.
    uint64_t queued_count, issued_count;
    EmuStreamClock host;
    EmuArena clocks;
    double device_time_ms;
    bool in_kernel;

    uint32_t begun_count;       // Launches that have begun and not ended.
    uint32_t fruitless_queries; // Since work was last issued or a kernel last changed memory.

    EMU_ARRAY(EmuIssue) history; // Operation n is at n - 1.
    EmuOperation horizon;        // For `horizon_since` and later operations.
    EmuOperation horizon_since;
} EmuQueue;

double emu_wall_time_ms(void);

// Runs a task that is first on its timeline and free to run: a launch for about so many warp
// instructions, and other work to its end.
EmuTaskState emu_task_run(EmuDevice *device, EmuTask *task, uint64_t instructions);

// Runs such a task to its end, with other streams' work beside it if it waits. Where nothing in the
// queue can help it, it returns false if `may_give_up`, and otherwise reports the deadlock.
bool emu_task_finish(EmuDevice *device, EmuTask *task, bool may_give_up);

#endif
