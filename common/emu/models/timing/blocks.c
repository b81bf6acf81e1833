// What blocks cost. Every block's instructions are totalled, which is free. A stratified sample is
// traced, to learn where they go: one block from each run of neighbours, at a place that the key
// decides, and the first and the last, which often have work of their own.
#include "emu/models/timing/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_STRATA = 128,
    FEWEST_STRATA = 4,
    TRACED_INSTRUCTIONS = 1 << 21, // The aim for a launch.
    FOLLOWED_SMS = 8,
};

typedef struct SiteRuns {
    uint64_t lanes;
    uint64_t by_warp[EMU_MAX_WARPS];
} SiteRuns;

// SplitMix64's finaliser.
static uint64_t mixed(uint64_t value)
{
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

static uint64_t draw(const EmuObserver *self, const LaunchState *launch, uint64_t number)
{
    return mixed(mixed(self->device->options.sampling_key + launch->number) + number);
}

static void begin_stratum(const EmuObserver *self, LaunchState *launch, uint64_t first)
{
    const double mean = launch->ended ? launch->instructions / launch->ended : TRACED_INSTRUCTIONS;
    const double affordable = TRACED_INSTRUCTIONS / (mean + 1);
    const uint64_t strata = affordable > MOST_STRATA     ? MOST_STRATA
                            : affordable < FEWEST_STRATA ? FEWEST_STRATA
                                                         : (uint64_t)affordable;
    const uint64_t wanted = (launch->blocks + strata - 1) / strata,
                   left = launch->blocks - 1 - first;
    const uint64_t size = wanted < left ? wanted : left;
    launch->stratum_end = first + size;
    launch->stratum_blocks = (double)size;
    launch->chosen = first + draw(self, launch, first) % size;
}

static double trace_weight_of(const EmuObserver *self, LaunchState *launch,
                              const EmuResident *block)
{
    // Where blocks are skipped, those that run are a sample already.
    if (block->weight != 1) {
        launch->stratum_end = UINT64_MAX;
        launch->stratum_blocks = 0;
    }
    if (launch->stratum_end == UINT64_MAX || block->ordinal == 0 ||
        block->ordinal == launch->blocks - 1)
        return block->weight;
    if (block->ordinal >= launch->stratum_end)
        begin_stratum(self, launch, block->ordinal);
    return block->ordinal == launch->chosen ? launch->stratum_blocks : 0;
}

static LaunchState *launch_of(const Timing *timing, const EmuResident *block)
{
    uint32_t i = 0;
    while (timing->running.items[i]->launch != block->launch)
        i++;
    return timing->running.items[i];
}

void timing_on_block_begin(EmuObserver *self, EmuResident *block)
{
    Timing *timing = (Timing *)self;
    if (!block->shadows[self->id]) {
        EMU_PUSH(timing->blocks, emu_zeroed(1, sizeof(BlockState)));
        block->shadows[self->id] = timing->blocks.items[timing->blocks.count - 1];
    }
    BlockState *state = timing_block(self, block);
    LaunchState *launch = state->launch = launch_of(timing, block);
    state->has_synchronised = false;
    state->instructions = 0;
    memset(state->rounds, 0, sizeof state->rounds);
    state->trace_weight = trace_weight_of(self, launch, block);

    // A card deals blocks out to whichever multiprocessor has room, so no stride keeps to one.
    const uint32_t sms = self->device->spec->sm_count;
    const uint32_t sm = (block->index + mixed(block->index / sms) % sms) % sms;
    state->sm = sm < FOLLOWED_SMS || block->weight != 1 ? sm + 1 : 0;

    emu_mute(&block->tracers, self, state->trace_weight > 0);
    emu_mute(&block->shared_muted.loads, self, true);
    emu_mute(&block->shared_muted.stores, self, true);
}

// An instruction without weight is the emulator's own. One that its guard turns off is issued all
// the same.
void timing_on_instruction(EmuObserver *self, const EmuStep *step,
                           const EmuInstruction *instruction, uint32_t lanes EMU_UNUSED)
{
    if (!instruction->weight || instruction->kind == EMU_OP_LATCH)
        return;
    BlockState *state = timing_block(self, &step->block->resident);
    const EmuSite site = emu_site_of(step, instruction);
    while (state->runs.count <= site)
        EMU_PUSH(state->runs, NULL);
    if (!state->runs.items[site])
        state->runs.items[site] = emu_zeroed(1, sizeof(SiteRuns));
    SiteRuns *runs = state->runs.items[site];
    if (!runs->lanes)
        EMU_PUSH(state->sites_run, site);
    runs->lanes += (unsigned)__builtin_popcount(step->split->lanes);
    runs->by_warp[step->warp->index]++;
}

void timing_on_turn_end(EmuObserver *self, EmuResident *block, uint64_t instructions)
{
    timing_block(self, block)->instructions += (double)instructions;
}

void timing_on_barrier(EmuObserver *self, const EmuBarrierOpening *opening)
{
    timing_block(self, opening->block)->has_synchronised = true;
}

static int busiest_warp(const BlockState *state)
{
    uint64_t totals[EMU_MAX_WARPS] = {0};
    for (uint32_t i = 0; i < state->sites_run.count; i++)
        for (int warp = 0; warp < EMU_MAX_WARPS; warp++)
            totals[warp] += state->runs.items[state->sites_run.items[i]]->by_warp[warp];
    int busiest = 0;
    for (int warp = 0; warp < EMU_MAX_WARPS; warp++)
        busiest = totals[warp] > totals[busiest] ? warp : busiest;
    return busiest;
}

// A block lasts as long as its busiest warp. With barriers, that may be another at each line.
static void add_runs(LaunchState *launch, BlockState *state)
{
    const int busiest = busiest_warp(state);
    for (uint32_t i = 0; i < state->sites_run.count; i++) {
        SiteRuns *runs = state->runs.items[state->sites_run.items[i]];
        uint64_t sum = 0, most = 0;
        for (int warp = 0; warp < EMU_MAX_WARPS; warp++) {
            sum += runs->by_warp[warp];
            most = runs->by_warp[warp] > most ? runs->by_warp[warp] : most;
        }
        most = state->has_synchronised ? most : runs->by_warp[busiest];
        SiteCounts *counts = timing_site(launch, state->sites_run.items[i]);
        counts->executions += state->trace_weight * (double)sum;
        counts->critical += state->trace_weight * (double)most;
        counts->lanes += state->trace_weight * (double)runs->lanes;
        *runs = (SiteRuns){0};
    }
    state->sites_run.count = 0;
}

void timing_on_block_end(EmuObserver *self, EmuResident *block)
{
    BlockState *state = timing_block(self, block);
    LaunchState *launch = state->launch;
    uint32_t rounds = 0;
    if (state->trace_weight)
        add_runs(launch, state);

    for (int warp = 0; warp < EMU_MAX_WARPS; warp++)
        rounds = state->rounds[warp] > rounds ? state->rounds[warp] : rounds;
    launch->ended += block->weight;
    launch->rounds += block->weight * rounds;
    launch->instructions += block->weight * state->instructions;
    launch->traced_instructions += state->trace_weight * state->instructions;
    CostBin *bin = &launch->bins[(int)((double)block->index / (double)launch->blocks * COST_BINS)];
    bin->sum += block->weight * state->instructions;
    bin->most = state->instructions > bin->most ? state->instructions : bin->most;
}

void timing_free_block(BlockState *block)
{
    for (uint32_t i = 0; i < block->runs.count; i++)
        free(block->runs.items[i]);
    free(block->runs.items);
    free(block->sites_run.items);
    free(block);
}
