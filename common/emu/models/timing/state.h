// What the parts of the observer share: timing.c follows the operations, blocks.c the blocks and
// their instructions, requests.c their accesses to memory, and record.c writes it all down.
#ifndef EMU_TIMING_STATE_H
#define EMU_TIMING_STATE_H

#include "emu/device/executor.h"
#include "emu/models/timing/reuse.h"

enum {
    COST_BINS = 256,
    L1_ENTRIES = 1 << 18,
    ATOMIC_SECTORS = 1 << 16,
    REMEMBERED_OPERATIONS = 32,
};

// Of the traced blocks, each weighted by the blocks that it stands for.
typedef enum {
    SHARED_REQUESTS,
    SHARED_PASSES,
    SHARED_IDEAL_PASSES,
    GLOBAL_REQUESTS,
    SECTORS,
    IDEAL_SECTORS,
    LINES,
    BANK_PASSES,    // L1 has the banks of shared memory.
    OTHER_REQUESTS, // To constant and local memory.
    OTHER_PASSES,
    ATOMIC_LANES,
    ATOMIC_PASSES, // Lanes that want one word, or in shared memory one bank, take a pass each.
    COLLISIONS,    // The most lanes of a request that want one word.
    TALLY_COUNT,
} Tally;

typedef enum {
    L1_DATA, // By sector, on a few multiprocessors.
    L1_WAIT, // By request: its oldest sector.
    L2_DATA, // By burst, in every block that runs.
    L2_WAIT,
    HISTOGRAM_COUNT,
} Histogram;

typedef struct {
    double tallies[TALLY_COUNT];
    double dirtied;       // Bursts that it was the first in the launch to write.
    uint32_t table_bytes; // Of the __constant__ variable that it reads.
    uint32_t footprint;
    double ages[HISTOGRAM_COUNT][AGE_COUNT];
} Traffic;

// One instruction of one launch.
typedef struct {
    double executions, lanes;
    double critical; // Executions by the busiest warp of each block.
    Traffic *traffic;
} SiteCounts;

// What a launch touched of one allocation.
typedef struct {
    uint64_t address;
    double bursts, first_touches;
} Footprint;

// The passes that atomics make over a sector. Where blocks are skipped, each stands for others, but
// only at a sector that is seen to be shared.
typedef struct {
    double passes, weighted_passes;
    uint32_t block;
    bool is_shared;
} Contention;

// Warp instructions of the blocks with neighbouring indices.
typedef struct {
    double sum, most;
} CostBin;

typedef struct {
    const EmuLaunch *launch;
    uint64_t blocks, number;
    uint32_t stretch, first_block;
    uint32_t blocks_per_sm;
    EMU_ARRAY(SiteCounts) sites;
    EMU_ARRAY(Footprint) footprints;
    Contention *contention; // By a hash of the sector; NULL until there is one.

    // Of the blocks that have ended, weighted.
    double ended, rounds, instructions, traced_instructions;
    CostBin bins[COST_BINS];

    uint64_t stratum_end, chosen; // See blocks.c.
    double stratum_blocks;
} LaunchState;

typedef struct {
    LaunchState *launch;
    double trace_weight; // 0 unless it is traced.
    double instructions;
    bool has_synchronised;
    uint32_t sm; // If its multiprocessor's L1 is followed, its number + 1; otherwise 0.
    uint32_t rounds[EMU_MAX_WARPS];
    EMU_ARRAY(struct SiteRuns *) runs; // By site.
    EMU_ARRAY(EmuSite) sites_run;
} BlockState;

typedef struct {
    uint64_t tag;
    Use use;
} L1Entry;

// A copy or a fill, whose rows are published one by one.
typedef struct {
    EmuOperation operation;
    const char *direction;
    bool pageable;
    uint64_t bytes;
} OpenCopy;

typedef struct {
    EmuObserver observer;
    History history;
    L1Entry *l1;
    uint64_t launches;
    EMU_ARRAY(LaunchState *) running;
    EMU_ARRAY(BlockState *) blocks;

    // The record so far.
    FILE *operations;
    char *operations_text;
    size_t operations_bytes;
    uint64_t operation_count;
    EmuOperation latest[REMEMBERED_OPERATIONS]; // A ring of those on the device.
    uint64_t device_operations;
    OpenCopy copy;
    EMU_ARRAY(const EmuKernel *) kernels;
    EMU_ARRAY(bool) sites_seen;
} Timing;

static inline SiteCounts *timing_site(LaunchState *launch, EmuSite site)
{
    while (launch->sites.count <= site)
        EMU_PUSH(launch->sites, (SiteCounts){0});
    return &launch->sites.items[site];
}

static inline BlockState *timing_block(const EmuObserver *self, const EmuResident *block)
{
    return block->shadows[self->id];
}

// blocks.c
void timing_on_block_begin(EmuObserver *self, EmuResident *block);
void timing_on_block_end(EmuObserver *self, EmuResident *block);
void timing_on_instruction(EmuObserver *self, const EmuStep *step,
                           const EmuInstruction *instruction, uint32_t lanes);
void timing_on_turn_end(EmuObserver *self, EmuResident *block, uint64_t instructions);
void timing_on_barrier(EmuObserver *self, const EmuBarrierOpening *opening);
void timing_free_block(BlockState *block);

// requests.c
void timing_on_access(EmuObserver *self, const EmuAccess *access);
void timing_on_local_access(EmuObserver *self, const EmuAccess *access);
// A copy or a fill leaves these bytes in L2.
void timing_touch(Timing *timing, EmuAllocation *allocation, size_t offset, size_t bytes);

// record.c
void timing_record_launch(Timing *timing, const LaunchState *launch);
void timing_record_host_call(Timing *timing, const char *kind, const char *call, uint64_t bytes);
void timing_close_copy(Timing *timing);
void timing_clear_record(Timing *timing);
void timing_write_record(Timing *timing, FILE *out);

#endif
