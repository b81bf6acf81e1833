// The state of a running grid, which the parts of the executor share and observers may read.
//
// A grid has resident blocks, a block has warps, and a warp has splits: the lanes that stand at one
// instruction, by one chain of calls. scheduler.c picks a block and a warp; warp.c runs the warp's
// lowest-ranked ready split, and merges splits that meet.
#ifndef EMU_EXECUTOR_H
#define EMU_EXECUTOR_H

#include "emu/device/cluster.h"
#include "emu/device/device.h"
#include "emu/device/flights.h"

enum {
    EMU_BARRIER_COUNT = 16,
    EMU_CLUSTER_BARRIER = EMU_BARRIER_COUNT, // As a split's `barrier`.
    EMU_MAX_CALL_DEPTH = 1024,
    EMU_LAPS_BETWEEN_LOOKS = 1024, // At a loop that does not poll memory; see spin.c.
};

typedef enum {
    EMU_READY,
    EMU_PARKED,   // Has run long, and lets the warp's other splits have a turn.
    EMU_SPINNING, // Repeats itself exactly, so it sleeps until memory changes.
    EMU_AT_COLLECTIVE,
    EMU_AT_BARRIER,
} EmuSplitState;

typedef struct {
    EmuContext *context;
    uint32_t pc; // A waiting split stays at the instruction that it waits in.
    uint32_t lanes;
    uint8_t state;     // EmuSplitState
    uint8_t barrier;   // Which, if at one.
    bool polls;        // If spinning: whether it repeats a volatile or atomic read.
    EmuSite spin_site; // If spinning: that read, or else its loop.
    uint64_t epoch;    // If spinning: since when.
} EmuSplit;

// Hashes of all that a split's future depends on, other than shared and global memory.
typedef struct {
    uint64_t state_hash; // Leaves out the tallies of the loop that it is in.
    uint64_t tallies;
} EmuFingerprint;

// What spin.c remembers of a warp's loops.
typedef struct {
    int32_t patience;    // Laps until the next look.
    uint32_t alert_laps; // Looks that are still to follow each other lap by lap.
    EmuSite poll_site;   // The latest volatile or atomic read since the last look, or 0.
    uint32_t idle_polls; // Made with memory unchanged.
    uint32_t impatience;
    uint32_t watched_lanes; // Of the split that is watched; 0 if none is.
    uint64_t epoch;         // At the last look.
    uint64_t watches;       // Begun since memory last changed.

    // These mean something only once a watch has begun.
    const EmuContext *watched_context;
    uint32_t watched_pc, laps_watched;
    EmuFingerprint fingerprint;
    EmuFingerprint milestone; // From the latest watch whose number is a power of two.
} EmuLoopWatch;

// A split, with everything at hand that its instructions need.
struct EmuStep {
    EmuDevice *device;
    EmuGrid *grid;
    EmuBlock *block;
    EmuWarp *warp;
    EmuSplit *split;
    EmuContext *context;

    // While the split runs: where it must stop, and a running total for whatever runs it.
    uint32_t stop_pc;
    uint64_t weight;
};

struct EmuWarp {
    uint32_t index;
    uint32_t lanes, live; // Those that it began with, and those that have not exited.
    uint32_t split_count;
    bool yielding;
    EmuObserverSet tracers;
    EmuMuted local_muted;            // Empty when a warp is first made.
    uint8_t *stacks[EMU_BANK_COUNT]; // Of registers, by width.
    EmuLoopWatch watch;
    EmuSplit splits[EMU_WARP_SIZE];
    uint32_t stack_bytes[EMU_BANK_COUNT];
    uint8_t *local;
    uint32_t local_bytes;             // Per lane.
    void *shadows[EMU_MAX_OBSERVERS]; // Each observer's own, kept when a later block reuses it.
};

typedef struct {
    uint32_t complete_warps; // A bit for each warp whose live lanes all wait.
    uint32_t expected_warps; // 0 for all that are live.
    uint32_t threads, votes; // For a reduction: how many came, and how many with `true`.
    EmuSite site;            // Of the latest arrival; 0 before the first.
    bool several_sites;
    uint32_t lanes[EMU_MAX_WARPS]; // Those waiting.
} EmuBarrier;

struct EmuBlock {
    EmuResident resident; // First, so that either pointer converts to the other.
    EmuGrid *grid;
    uint32_t slot; // Its place among the grid's resident blocks.
    uint32_t id[3];
    uint32_t live_warps; // A bit for each.
    uint32_t exited_threads;
    uint8_t *shared;
    uint32_t shared_capacity;

    // How often it may still be preempted before a signal, and the turns that it is sitting out.
    uint32_t preemptions_left, rests_left;

    // What spin.c remembers of a loop that the whole block goes round.
    uint64_t epoch, clock_readings, fingerprint;
    uint32_t idle_barriers;
    EmuSite spin_site; // Not 0 if the block sleeps until memory changes.

    EmuCluster *cluster; // NULL where `resident` has no leader.
    EmuFlights flights;
    EmuWarp *warps[EMU_MAX_WARPS];
    uint32_t busy_barriers; // A bit for each.
    EmuBarrier barriers[EMU_BARRIER_COUNT];
    EmuMembership membership;
};

// Where scheduler.c stands. A round gives each resident block one turn.
typedef struct {
    uint32_t capacity, resident;
    uint64_t random; // 0 without a seed.
    bool in_round, round_ran;
    uint32_t round_start, round_turns;
    uint64_t round_epoch;
    uint64_t idle_epoch; // Memory has not changed in the last `idle_hours` if this is current.
    uint32_t idle_hours;
} EmuSchedule;

struct EmuGrid {
    EmuDevice *device;
    const EmuLaunch *launch;
    EmuContext *root;
    EmuSchedule schedule;
    uint64_t turn_end; // The instruction count at which the running block gives way.
    uint64_t block_count, admitted_blocks; // Blocks that are skipped count as admitted.
    double block_weight;                   // Of the next one to start.
    uint32_t block_threads, warp_count, shared_bytes, cluster_blocks;
    EmuCluster *latest_cluster;
    EMU_ARRAY(EmuWindow) windows; // The kernel's, with the size of the dynamic one.
    EMU_ARRAY(EmuBlock *) slots;  // Kept from launch to launch, with their memory.
    uint32_t slot_count;          // Those used so far; one is free once its block has ended.
    EmuSite polling_site, rereading_site;

    uint64_t clock_readings;
    uint64_t waited_hours; // The time that libcu++'s waits see; see let_time_pass in scheduler.c.
    bool waits_read_time;  // Since that last moved.
    EmuAllocation *workspace; // For grid.sync(); NULL until the first cooperative launch.
    bool sought_workspace;

    uint32_t shape[3]; // Of the blocks that the two arrays below describe.
    uint32_t warp_lanes[EMU_MAX_WARPS];
    uint32_t thread_ids[3][EMU_MAX_BLOCK_THREADS];
};

// Grows whenever something happens that a sleeping thread of the grid may be waiting for.
static inline uint64_t emu_epoch(const EmuGrid *grid)
{
    return grid->device->epoch + grid->waited_hours;
}

static inline EmuStep emu_step(EmuBlock *block, EmuWarp *warp, EmuSplit *split)
{
    return (EmuStep){block->grid->device, block->grid, block, warp, split, split->context, 0, 0};
}

// An operand's offset into the warp's stack of its width, unless it is a constant.
static inline uint32_t emu_stack_offset(const EmuContext *context, EmuOperand operand)
{
    return operand.at + (emu_is_scratch(operand) ? 0 : context->base[operand.width]);
}

// An absent operand reads as zeros.
static inline void *emu_row(const EmuStep *step, EmuOperand operand)
{
    if (operand.bank <= EMU_BANK_CONSTANT)
        return (uint8_t *)step->context->kernel->module->constants.items + operand.at;
    return step->warp->stacks[operand.width] + emu_stack_offset(step->context, operand);
}

static inline uint64_t emu_read(const EmuStep *step, EmuOperand operand, uint32_t lane)
{
    return emu_lane_get(emu_row(step, operand), operand.width, lane);
}

// Whether writing `lanes` of the target may as well write them all. The lanes of threads that have
// exited do not matter, and nor do the others of a scratch row, unless a guard kept them out.
static inline bool emu_may_write_whole(const EmuStep *step, EmuOperand target, uint32_t lanes)
{
    return lanes == (emu_is_scratch(target) ? step->split->lanes : step->warp->live);
}

// These two write some lanes of a register.
static inline void emu_write(const EmuStep *step, EmuOperand target, const EmuRow *from,
                             uint32_t lanes)
{
    void *row = emu_row(step, target);
    if (target.width == EMU_BANK_PREDICATE)
        *(uint32_t *)row ^= (*(uint32_t *)row ^ from->predicate) & lanes;
    else if (target.width == EMU_BANK_WORD && lanes == step->warp->live)
        emu_row_copy_words(row, from->words);
    else
        emu_row_blend(row, from, target.width, lanes);
}

static inline void emu_fill(const EmuStep *step, EmuOperand target, uint64_t value, uint32_t lanes)
{
    emu_row_fill(emu_row(step, target), value, target.width,
                 lanes == step->warp->live ? EMU_ALL_LANES : lanes);
}

static inline const EmuInstruction *emu_split_instruction(const EmuSplit *split)
{
    return &split->context->function->code[split->pc];
}

static inline bool emu_split_waits_for_cluster(const EmuSplit *split)
{
    return split->state == EMU_AT_BARRIER && split->barrier == EMU_CLUSTER_BARRIER;
}

static inline EmuSite emu_site_of(const EmuStep *step, const EmuInstruction *instruction)
{
    return emu_site_at(step->context, instruction - step->context->function->code);
}

static inline EmuGroup emu_group(const EmuStep *step, const EmuInstruction *instruction,
                                 uint32_t lanes)
{
    return (EmuGroup){&step->block->resident, emu_site_of(step, instruction), step->warp->index,
                      lanes};
}

// From its next instruction on, and until the warp ends, the observer is told of each one, or no
// longer is. A traced warp is several times slower.
static inline void emu_trace_warp(EmuWarp *warp, const EmuObserver *observer, bool trace)
{
    emu_mute(&warp->tracers, observer, trace);
}

// Adds the sum of some instructions' weights to the device's counts.
static inline void emu_count_instructions(const EmuStep *step, uint64_t weight)
{
    step->device->counts.warp_instructions += (uint32_t)weight;
    step->device->counts.library_instructions +=
        step->context->in_library ? (uint32_t)weight : weight >> 32;
}

static inline bool emu_budget_is_spent(const EmuDevice *device)
{
    return device->counts.warp_instructions > device->instruction_limit;
}

// grid.c

// Makes the grid's next block resident.
EmuBlock *emu_block_start(EmuGrid *grid);

// scheduler.c

void emu_schedule_start(EmuGrid *grid);

// Stands before each instruction that may signal, and may end the block's turn.
EmuPerform emu_op_preempt;

// warp.c

// Gives each live warp a turn, from `first` round: until none of its splits is ready, or it yields.
typedef enum { EMU_NONE_RAN, EMU_ALL_YIELDED, EMU_SOME_ADVANCED } EmuWarpsOutcome;
EmuWarpsOutcome emu_warps_run(EmuBlock *block, uint32_t first);

// Moves some, but not all, of the lanes of a split that is ready or at a collective to a copy of
// it.
static inline EmuSplit *emu_split_off(EmuWarp *warp, EmuSplit *split, uint32_t lanes)
{
    EmuSplit *part = &warp->splits[warp->split_count++];
    part->context = split->context;
    part->pc = split->pc;
    part->state = split->state;
    part->lanes = lanes;
    split->lanes &= ~lanes;
    return part;
}

// interpreter.c

// Runs the step's split until it diverges, waits, calls, returns or reaches `stop_pc`. Returns the
// sum of the weights of what it ran.
uint64_t emu_interpret(EmuStep *step);

// Runs a computation, or an instruction of kind EMU_OP_PERFORM, for lanes that passed its guard.
void emu_execute(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes);

// Finishes a control instruction, a branch that only `lanes` take, or a latch at which the warp's
// patience has run out. The warp must then choose a split again.
void emu_hand_over(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes);

// frames.c

// Starts a split at the top of a function, with a fresh frame.
void emu_enter(EmuBlock *block, EmuWarp *warp, EmuSplit *split, EmuContext *context);

// barriers.c: the sources are the barrier's number, its thread count and a vote.

EmuPerform emu_op_barrier;
enum {
    EMU_BARRIER_ALIGNED = 1, // All threads must come by the same instruction.
    EMU_BARRIER_ARRIVE = 2,  // Does not wait.
    EMU_BARRIER_POPC = 4,
    EMU_BARRIER_AND = 8,
    EMU_BARRIER_OR = 16,
};

// The step's whole split waits at a valid barrier, which may then open.
void emu_barrier_wait(EmuStep *step, uint32_t number, uint32_t expected_warps);

// Lanes have exited, so others may no longer need to wait.
void emu_barriers_reconsider(EmuBlock *block, EmuWarp *warp);

// cluster.c: both are control instructions.

EmuPerform emu_op_cluster_arrive, emu_op_cluster_wait;

// collectives.c: the first source is the member mask, and `immediate` is the mode.

EmuPerform emu_op_collective;
void emu_collectives_reconsider(EmuBlock *block, EmuWarp *warp);

// For a block in which nothing can run: lets the lanes of a collective that can never complete go
// on. Returns whether there was one.
bool emu_collectives_release_stuck(EmuBlock *block);

// spin.c

// Looks at a split that has just finished a lap, and may put it to sleep or make its warp yield.
void emu_watch_lap(EmuStep *step, const EmuInstruction *latch);

// Looks at a block whose threads have all just passed a barrier, and may put it to sleep.
void emu_watch_barrier(EmuBlock *block, EmuSite site);

// The warp has done something that its registers do not show, so a repeat would prove nothing.
static inline void emu_watch_forget(EmuWarp *warp)
{
    warp->watch.watched_lanes = 0;
    warp->watch.watches = 0;
}

#endif
