#include "emu/device/sampling.h"

#include "emu/device/task.h"

#include <stdlib.h>

enum {
    // Work is counted in plain warp instructions, and these take about as long to emulate as one.
    BYTES_PER_WORK = 32,
    ATOMICS_PER_WORK = 2,
    MULTIPLY_ADDS_PER_WORK = 16,
    // What the host may have computed from a byte that it has read.
    WORK_PER_BYTE_TOLD = 64,

    FEWEST_STRATA = 8,
    ENOUGH_STRATA = 64,
    STRETCH_FOR_ENOUGH = 4, // To have that many, a sample may take so many times the work aimed at.
    LEAST_WEIGHT = 4,
    PILOT_PARTS = 8,     // The first blocks say nothing until they have taken this part of the aim.
    AIMED_DOMINANCE = 6, // The sample's work, over all that came before.
    LEAST_DOMINANCE = 4,

    PATIENCE_PARTS = 32, // Nothing is given up on before it has had this part of the budget.
    FEWEST_TO_PROJECT = 16,
    SCHEDULERS_PER_SM = 4,
    MOST_WAVES_OF_A_QUEUE = 4,
};

// The launch that began last. A unit is the blocks that must run together.
typedef struct {
    EmuGrid *grid;
    bool may_skip, draws_tickets;
    uint64_t unit_blocks, work_before;
    EmuGroup ticket; // A block's first atomic, which may be one, and that block's index.
    uint64_t ticket_block;
    EmuSite no_ticket;             // An atomic that was found to be none.
    size_t stored_from, stored_to; // The part of the bitmaps that it has set.

    // Once blocks are skipped.
    uint64_t strata, strata_begun, first_unit, units, chosen_end;
    uint64_t work_before_sample, known_work;
} Launch;

typedef struct EmuSampler {
    EmuObserver observer;
    EmuSampling plan;
    EmuSample sample;
    EmuAllocation *result;
    Launch launch;
    uint64_t work_before, told_before, issued_before, begun_before, instructions_counted;
} EmuSampler;

static uint64_t device_work(const EmuDevice *device)
{
    const EmuCounts *counts = &device->counts;
    return counts->warp_instructions + counts->global_atomics / ATOMICS_PER_WORK +
           (counts->kernel_bytes_read + counts->kernel_bytes_written) / BYTES_PER_WORK +
           counts->matrix_multiply_adds / MULTIPLY_ADDS_PER_WORK;
}

static uint64_t work_of(const EmuSampler *sampler)
{
    return device_work(sampler->observer.device) - sampler->work_before;
}

static _Noreturn void stop(EmuSampler *sampler, EmuStop why)
{
    sampler->sample.stop = why;
    sampler->sample.work = work_of(sampler);
    sampler->plan.give_up(&sampler->sample);
    abort();
}

// --- Which blocks run ----------------------------------------------------------------------------

// SplitMix64's finaliser.
static uint64_t mixed(uint64_t value)
{
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

// Between two units, with none resident. Returns whether the rest are to be sampled.
static bool divide_into_strata(EmuSampler *sampler)
{
    Launch *launch = &sampler->launch;
    const EmuGrid *grid = launch->grid;
    const uint64_t work = work_of(sampler), done = grid->admitted_blocks / launch->unit_blocks;
    const double aim = (double)sampler->plan.sample_work;
    const double spent = (double)(work - launch->work_before);
    if (!done || spent < aim / PILOT_PARTS)
        return false;

    const uint64_t told = grid->device->counts.bytes_to_host - sampler->told_before;
    const uint64_t known = work + WORK_PER_BYTE_TOLD * told;
    const double each = spent / (double)done, stretched = STRETCH_FOR_ENOUGH * aim / each;
    double strata = larger(aim, (double)known * AIMED_DOMINANCE) / each;
    strata = larger(strata, stretched < ENOUGH_STRATA ? stretched : ENOUGH_STRATA);
    strata = larger(strata, FEWEST_STRATA);
    const uint64_t units = grid->block_count / launch->unit_blocks - done;
    if (strata * LEAST_WEIGHT > (double)units)
        return false;

    launch->strata = (uint64_t)strata;
    launch->first_unit = done;
    launch->units = units;
    launch->work_before_sample = work;
    launch->known_work = known;
    sampler->sample.grid_blocks = grid->block_count;
    sampler->sample.first_blocks = grid->admitted_blocks;
    sampler->sample.sampled_blocks = launch->strata * launch->unit_blocks;
    sampler->sample.strata = launch->strata;
    return true;
}

static uint64_t stratum_start(const Launch *launch, uint64_t stratum)
{
    return launch->first_unit + launch->units / launch->strata * stratum +
           launch->units % launch->strata * stratum / launch->strata;
}

static void choose_in_next_stratum(Launch *launch)
{
    EmuGrid *grid = launch->grid;
    if (launch->strata_begun == launch->strata) {
        grid->admitted_blocks = grid->block_count;
        return;
    }
    const uint64_t stratum = launch->strata_begun++, start = stratum_start(launch, stratum);
    const uint64_t size = stratum_start(launch, stratum + 1) - start;
    const uint64_t draw = mixed(mixed(grid->device->options.sampling_key) ^ mixed(~stratum));
    grid->admitted_blocks = (start + draw % size) * launch->unit_blocks;
    grid->block_weight = (double)size;
    launch->chosen_end = grid->admitted_blocks + launch->unit_blocks;
}

// Units that may be skipped run one at a time, so that their cost is known.
bool emu_sampling_admits(EmuGrid *grid)
{
    EmuSampler *sampler = grid->device->sampler;
    Launch *launch = &sampler->launch;
    if (grid->launch->operation != sampler->begun_before + sampler->sample.operations ||
        !launch->may_skip || grid->admitted_blocks % launch->unit_blocks)
        return true;
    if (grid->schedule.resident)
        return false;
    launch->grid = grid;
    if (launch->strata ? grid->admitted_blocks >= launch->chosen_end : divide_into_strata(sampler))
        choose_in_next_stratum(launch);
    return true;
}

bool emu_sampling_fills_device(const EmuGrid *grid)
{
    const Launch *launch = &grid->device->sampler->launch;
    return grid->launch->cooperative || (launch->draws_tickets && launch->grid == grid);
}

// --- What the blocks do --------------------------------------------------------------------------

static bool reads_result_of(const EmuFunction *function, const EmuInstruction *atomic)
{
    const PtxOperand *result = atomic->ptx->operands;
    const PtxInstruction *code = function->ptx->instructions;
    for (uint32_t at = 0; atomic->targets[0].bank && at < function->ptx->instruction_count; at++)
        for (uint32_t i = 1; i < code[at].operand_count; i++)
            if (code[at].operands[i].kind == PTX_REGISTER &&
                code[at].operands[i].index == result->index)
                return true;
    return false;
}

// One block at a time would empty a queue alone. So a warp that comes back for a second ticket has
// the others start, and from then on each ticket ends a turn.
static void note_ticket(Launch *launch, const EmuAccess *access)
{
    EmuGrid *grid = access->step->grid;
    const EmuGroup *group = &access->group;
    if (access->compares || group->site == launch->no_ticket ||
        grid->block_count > (uint64_t)MOST_WAVES_OF_A_QUEUE * grid->schedule.capacity)
        return;
    if (!launch->draws_tickets && launch->ticket.site == group->site &&
        launch->ticket.warp == group->warp && launch->ticket_block == group->block->index) {
        launch->draws_tickets =
            reads_result_of(access->step->context->function, access->instruction);
        launch->no_ticket = launch->draws_tickets ? 0 : group->site;
    }
    launch->grid = grid;
    if (launch->draws_tickets) {
        if (group->site == launch->ticket.site)
            grid->turn_end = 0;
    } else if (launch->ticket_block != group->block->index || !launch->ticket.site ||
               launch->ticket.site == launch->no_ticket) {
        launch->ticket = *group;
        launch->ticket_block = group->block->index;
    }
}

// An access is aligned to its size, so its bits lie in one word.
static void note_stores(EmuSampler *sampler, const EmuAccess *access)
{
    Launch *launch = &sampler->launch;
    uint16_t *words = launch->strata ? sampler->plan.stored_in_sample : sampler->plan.stored_first;
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        const size_t offset = access->offsets[lane], word = offset / 16;
        if (offset >= sampler->plan.result_bytes)
            continue;
        words[word] |= ((1u << access->bytes) - 1) << offset % 16;
        launch->stored_from = word < launch->stored_from ? word : launch->stored_from;
        launch->stored_to = word >= launch->stored_to ? word + 1 : launch->stored_to;
    }
}

static void on_access(EmuObserver *self, const EmuAccess *access)
{
    EmuSampler *sampler = (EmuSampler *)self;
    Launch *launch = &sampler->launch;
    EmuAllocation *allocation = access->allocation;
    if (!allocation)
        return;
    if (access->kind == EMU_ATOMIC || access->order != EMU_PLAIN) {
        if (launch->strata)
            stop(sampler, EMU_STOP_DEPENDED);
        launch->may_skip = false;
        if (access->kind == EMU_ATOMIC)
            note_ticket(launch, access);
    }
    const bool is_watched = launch->may_skip && allocation == sampler->result;
    emu_mute(&allocation->muted.loads, self, true);
    emu_mute(&allocation->muted.stores, self, !is_watched);
    if (is_watched && access->kind == EMU_STORE)
        note_stores(sampler, access);
}

static void on_block_begin(EmuObserver *self, EmuResident *block)
{
    emu_mute(&block->shared_muted.loads, self, true);
    emu_mute(&block->shared_muted.stores, self, true);
}

// --- Launches and copies -------------------------------------------------------------------------

static bool is_only_launch_queued(const EmuQueue *queue, const EmuLaunch *launch)
{
    for (uint32_t i = 0; i < queue->timeline_count; i++)
        for (const EmuTask *task = queue->timelines[i].first; task; task = task->next)
            if (task->launch && task->launch != launch)
                return false;
    return true;
}

// Work waits in the queue until it is needed, so much of what is to come can be counted there.
static uint64_t issued_in(const EmuSampler *sampler)
{
    return emu_queue_issued(sampler->observer.device) - sampler->issued_before;
}

// `work` is that of the first so many operations, and the others are taken to be like them. The
// first may be the largest, so a guess needs much work behind it, and a margin.
static void give_up_if_dearer(EmuSampler *sampler, double work, uint64_t operations)
{
    const double most = (double)sampler->plan.most_work;
    const double projected = work * (double)issued_in(sampler) / (double)operations;
    if (work < most / 4 || (work <= most && projected <= most * (2 + 8 / (double)operations)))
        return;
    sampler->sample.projected_work = projected;
    stop(sampler, EMU_STOP_TOO_COSTLY);
}

static void on_launch_begin(EmuObserver *self, const EmuLaunch *next)
{
    EmuSampler *sampler = (EmuSampler *)self;
    Launch *launch = &sampler->launch;
    if (launch->strata)
        stop(sampler, EMU_STOP_DEPENDED);
    sampler->sample.launches++;
    sampler->sample.operations = next->operation - sampler->begun_before;
    if (issued_in(sampler) > sampler->plan.most_operations) {
        sampler->sample.operations = issued_in(sampler);
        stop(sampler, EMU_STOP_TOO_MANY_OPERATIONS);
    }
    if (launch->stored_to)
        memset(sampler->plan.stored_first + launch->stored_from, 0,
               (launch->stored_to - launch->stored_from) * sizeof(uint16_t));
    *launch = (Launch){
        .may_skip = sampler->result && sampler->plan.sample_work && !next->cooperative &&
                    sampler->sample.launches > sampler->plan.whole_launches &&
                    is_only_launch_queued(self->device->queue, next),
        .unit_blocks = emu_cluster_blocks(next),
        .work_before = work_of(sampler),
        .stored_from = SIZE_MAX,
    };
    if (launch->may_skip)
        emu_mute(&sampler->result->muted.stores, self, false);
}

static void on_launch_end(EmuObserver *self, const EmuLaunch *ended EMU_UNUSED)
{
    EmuSampler *sampler = (EmuSampler *)self;
    const Launch *launch = &sampler->launch;
    if (launch->strata &&
        work_of(sampler) - launch->work_before_sample < LEAST_DOMINANCE * launch->known_work)
        stop(sampler, EMU_STOP_THIN_SAMPLE);
}

// Clearing scratch for the next call reads nothing, and leaves the result alone.
static void on_transfer(EmuObserver *self, const EmuTransfer *transfer)
{
    EmuSampler *sampler = (EmuSampler *)self;
    if (sampler->launch.strata && (transfer->from || transfer->to == sampler->result))
        stop(sampler, EMU_STOP_DEPENDED);
}

void emu_sampling_after_turn(const EmuBlock *block)
{
    const EmuGrid *grid = block->grid;
    const EmuDevice *device = grid->device;
    EmuSampler *sampler = device->sampler;
    const uint64_t warps = grid->block_count * grid->warp_count;
    const uint64_t schedulers = (uint64_t)SCHEDULERS_PER_SM * device->spec->sm_count;
    const uint64_t instructions = device->counts.warp_instructions - sampler->instructions_counted;
    sampler->instructions_counted += instructions;
    sampler->sample.least_cycles += block->resident.weight * (double)instructions /
                                    (double)(warps < schedulers ? warps : schedulers);

    const uint64_t work = work_of(sampler), patience = sampler->plan.most_work / PATIENCE_PARTS;
    if (work <= patience)
        return;
    if (sampler->sample.least_cycles > sampler->plan.most_cycles)
        stop(sampler, EMU_STOP_TOO_MANY_CYCLES);
    const uint64_t spent = work - sampler->launch.work_before;
    const bool can_project = !sampler->launch.may_skip && spent > patience &&
                             grid->admitted_blocks - grid->schedule.resident >= FEWEST_TO_PROJECT;
    const double rest =
        can_project ? (double)grid->block_count / (double)grid->admitted_blocks - 1 : 0;
    give_up_if_dearer(sampler, (double)work + rest * (double)spent, sampler->sample.operations);
}

// --- The stretch ---------------------------------------------------------------------------------

static void on_allocated(EmuObserver *self, EmuAllocation *allocation EMU_UNUSED)
{
    ((EmuSampler *)self)->sample.allocations_kept++;
}

static void on_freeing(EmuObserver *self, EmuAllocation *allocation EMU_UNUSED)
{
    ((EmuSampler *)self)->sample.allocations_kept--;
}

static void on_destroy(EmuObserver *self)
{
    free(self);
}

static EmuObserver *observer_of(EmuDevice *device)
{
    for (uint32_t i = 0; i < device->observers.count; i++)
        if (device->observers.all[i]->on.access == on_access)
            return device->observers.all[i];
    EmuSampler *sampler = emu_zeroed(1, sizeof *sampler);
    sampler->observer.on = (EmuEvents){.destroy = on_destroy,
                                       .allocated = on_allocated,
                                       .freeing = on_freeing,
                                       .transfer = on_transfer,
                                       .launch_begin = on_launch_begin,
                                       .launch_end = on_launch_end,
                                       .block_begin = on_block_begin,
                                       .access = on_access};
    emu_subscribe(device, &sampler->observer);
    return &sampler->observer;
}

void emu_sampling_begin(EmuDevice *device, const EmuSampling *plan)
{
    emu_queue_run_all(device);
    EmuSampler *sampler = device->sampler = (EmuSampler *)observer_of(device);
    EmuAllocation *result = emu_allocation_find(&device->memory, (uintptr_t)plan->result);
    *sampler = (EmuSampler){
        .observer = sampler->observer,
        .plan = *plan,
        .result = result && result->address == (uintptr_t)plan->result ? result : NULL,
        .work_before = device_work(device),
        .told_before = device->counts.bytes_to_host,
        .issued_before = emu_queue_issued(device),
        .begun_before = emu_queue_latest_begun(device),
        .instructions_counted = device->counts.warp_instructions,
    };
    emu_observer_enable(&sampler->observer, true);
}

EmuSample emu_sampling_end(EmuDevice *device)
{
    emu_queue_run_all(device);
    EmuSampler *sampler = device->sampler;
    emu_observer_enable(&sampler->observer, false);
    device->sampler = NULL;
    sampler->sample.work = work_of(sampler);
    return sampler->sample;
}
