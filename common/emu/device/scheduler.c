// Decides which block and warp of a grid runs. Blocks start in index order, and only when those
// before them have finished or given way, so that most launches keep one block's state in the
// processor's cache. Under a seed, a few blocks at a time take short turns, starting from varying
// warps. A grid pauses only between turns.
#include "emu/device/diagnostic.h"
#include "emu/device/sampling.h"

enum {
    TURN_INSTRUCTIONS = 1 << 20,
    SEEDED_TURN_INSTRUCTIONS = 1 << 12,
    SEEDED_BLOCKS = 4,
    PREEMPTED_BLOCKS = 4,
    PREEMPTIONS_PER_BLOCK = 64,
    PREEMPTIONS_TO_BE_OVERTAKEN = 4,
    OVERTAKING_TURNS = 2, // Enough for a last block that is preempted once itself.
    MAX_IDLE_HOURS = 64,
};

void emu_schedule_start(EmuGrid *grid)
{
    const EmuDevice *device = grid->device;
    const EmuLaunch *launch = grid->launch;
    const uint64_t seed = device->options.schedule_seed;
    const uint32_t room =
        device->spec->sm_count * emu_blocks_per_sm(device, launch->kernel, grid->block_threads,
                                                   launch->dynamic_shared_bytes);
    grid->schedule = (EmuSchedule){
        .capacity = room - room % grid->cluster_blocks,
        .random = seed ? (seed * 0x9E3779B97F4A7C15u + launch->operation) << 1 | 1 : 0,
    };
}

static uint32_t random_below(EmuSchedule *schedule, uint32_t bound)
{
    if (!schedule->random)
        return 0;
    schedule->random = schedule->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(schedule->random >> 33) % bound;
}

static bool is_last_but_one(const EmuBlock *block)
{
    return block->resident.index + 2 == block->grid->block_count;
}

// Forced preemption. A block that runs straight through its signal has published its work before
// anyone else looks, so even a barrier that opens early orders every access. Hence the first blocks
// let the others run just before they signal, and the last but one lets the last overtake it. They
// do so only a few times, since a lock's holder makes all the rest spin.
void emu_op_preempt(EmuStep *step, const EmuInstruction *instruction EMU_UNUSED,
                    uint32_t lanes EMU_UNUSED)
{
    step->split->pc++;
    if (!step->block->preemptions_left || !step->grid->turn_end)
        return;
    step->block->preemptions_left--;
    step->block->rests_left = is_last_but_one(step->block) ? OVERTAKING_TURNS : 0;
    step->grid->turn_end = 0;
    step->warp->yielding = true;
}

// Gives a block one turn: until it ends, or its warps all wait or yield. Returns whether any ran.
static bool run_block(EmuGrid *grid, EmuBlock *block)
{
    const uint64_t *clock = &grid->device->counts.warp_instructions;
    EmuSchedule *schedule = &grid->schedule;
    bool ran = false, advanced = true;
    if (block->rests_left) {
        block->rests_left--;
        return true;
    }
    if (block->epoch != emu_epoch(grid))
        block->spin_site = 0;
    grid->turn_end = *clock + (schedule->random ? random_below(schedule, SEEDED_TURN_INSTRUCTIONS)
                                                : TURN_INSTRUCTIONS);
    while (advanced && block->live_warps && !block->spin_site && *clock <= grid->turn_end) {
        EmuWarpsOutcome outcome = emu_warps_run(block, random_below(schedule, grid->warp_count));
        if (outcome == EMU_NONE_RAN && emu_collectives_release_stuck(block))
            outcome = EMU_SOME_ADVANCED;
        advanced = outcome == EMU_SOME_ADVANCED;
        ran |= outcome != EMU_NONE_RAN;
    }
    return ran;
}

// Starts the next block, or cluster, if there is room, and under a seed a few more.
static void admit_blocks(EmuGrid *grid)
{
    EmuSchedule *schedule = &grid->schedule;
    const bool is_sampling = grid->device->sampler;
    do {
        if (is_sampling && !emu_sampling_admits(grid))
            return;
        if (grid->admitted_blocks == grid->block_count || schedule->resident == schedule->capacity)
            return;
        EmuBlock *block = emu_block_start(grid);
        block->rests_left = 0;
        block->preemptions_left = block->resident.index < PREEMPTED_BLOCKS ? PREEMPTIONS_PER_BLOCK
                                  : is_last_but_one(block) ? PREEMPTIONS_TO_BE_OVERTAKEN
                                                           : 0;
        schedule->resident++;
    } while (schedule->resident % grid->cluster_blocks ||
             (schedule->random && schedule->resident < SEEDED_BLOCKS) ||
             (is_sampling && emu_sampling_fills_device(grid)));
}

// libcu++'s waits read the time on every lap, so they would never be seen to repeat themselves.
// For them it stands still until nothing can run, and then jumps, which ends those that have a time
// limit. Returns whether that is worth another try.
static bool let_time_pass(EmuGrid *grid)
{
    EmuSchedule *schedule = &grid->schedule;
    if (schedule->idle_epoch != emu_epoch(grid))
        schedule->idle_hours = 0;
    if (!grid->waits_read_time || schedule->idle_hours == MAX_IDLE_HOURS)
        return false;
    grid->waits_read_time = false;
    grid->waited_hours++;
    schedule->idle_hours++;
    schedule->idle_epoch = emu_epoch(grid);
    return true;
}

// Returns false if no block is left.
static bool begin_round(EmuGrid *grid)
{
    EmuSchedule *schedule = &grid->schedule;
    admit_blocks(grid);
    if (!schedule->resident)
        return false;
    schedule->in_round = true;
    schedule->round_ran = false;
    schedule->round_start = random_below(schedule, grid->slot_count);
    schedule->round_turns = 0;
    schedule->round_epoch = emu_epoch(grid);
    return true;
}

static void end_block(EmuGrid *grid, EmuBlock *block)
{
    EMU_PUBLISH(grid->device, block_end, &block->resident);
    grid->schedule.resident--;
    block->cluster = NULL;
    block->resident.leader = NULL;
    block->resident.rank = 0;
}

static void take_turn(EmuGrid *grid)
{
    EmuSchedule *schedule = &grid->schedule;
    const uint32_t slot = (schedule->round_start + schedule->round_turns++) % grid->slot_count;
    EmuBlock *block = grid->slots.items[slot];
    schedule->in_round = schedule->round_turns < grid->slot_count;
    if (!block->live_warps)
        return;
    const uint64_t *clock = &grid->device->counts.warp_instructions, began = *clock;
    schedule->round_ran |= run_block(grid, block);
    EMU_PUBLISH(grid->device, turn_end, &block->resident, *clock - began);
    if (grid->device->sampler)
        emu_sampling_after_turn(block);
    const EmuCluster *cluster = block->cluster;
    if (!cluster && !block->live_warps)
        end_block(grid, block);
    for (uint32_t rank = 0; cluster && !cluster->live_threads && rank < grid->cluster_blocks;
         rank++)
        end_block(grid, cluster->blocks[rank]);
}

EmuGridState emu_grid_run(EmuGrid *grid, uint64_t instructions)
{
    const uint64_t *clock = &grid->device->counts.warp_instructions, start = *clock;
    const EmuSchedule *schedule = &grid->schedule;
    grid->polling_site = grid->rereading_site = 0;
    while (schedule->in_round || begin_round(grid)) {
        take_turn(grid);
        // Memory may have changed while the grid was paused, after a block had its turn.
        if (!schedule->in_round && !schedule->round_ran &&
            schedule->round_epoch == emu_epoch(grid) && !let_time_pass(grid))
            return EMU_GRID_STALLED;
        if (*clock - start > instructions)
            return EMU_GRID_PAUSED;
    }
    return EMU_GRID_FINISHED;
}

uint32_t emu_grid_polling_site(const EmuGrid *grid)
{
    return grid->polling_site;
}

uint32_t emu_grid_rereading_site(const EmuGrid *grid)
{
    return grid->rereading_site;
}

void emu_grid_deadlock(EmuGrid *grid)
{
    EMU_PUBLISH(grid->device, deadlock, grid);
    emu_finding_stop(grid->device->findings,
                     &(EmuFinding){
                         .kind = EMU_DEADLOCK,
                         .severity = EMU_ERROR,
                         .place = emu_operation_place(grid->device, grid->launch->operation),
                         .message = "every thread of this launch waits for ever",
                     });
}
