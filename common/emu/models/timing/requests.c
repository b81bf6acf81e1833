// What requests to memory cost. A traced block's are split into sectors, lines and passes. Every
// block's go through the shadow of L2, and those of a few multiprocessors through that of L1.
#include "emu/device/transactions.h"
#include "emu/ir/addresses.h"
#include "emu/models/timing/state.h"

#include <math.h>
#include <string.h>

enum {
    WORD_SHIFT = 2,
    SECTOR_SHIFT = 5,
    BURST_SHIFT = 6,
    LINE_SHIFT = 7,
    BANKS = 32,
    LARGEST_CACHE_BYTES = 256 << 20,
    BURSTS_PER_COPY_BLOCK = 1024,
};

// The distinct pieces of one size that a request touches, and the lanes that want each.
typedef struct {
    uint32_t count;
    uint32_t numbers[EMU_WARP_SIZE];
    uint8_t lanes[EMU_WARP_SIZE];
} Pieces;

static void find_pieces(const EmuAccess *access, unsigned shift, Pieces *pieces)
{
    uint32_t count = 0, highest = 0;
    uint64_t seen[4] = {0}; // By a hash, so that scattered addresses seldom need a search.
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        const uint32_t number = access->offsets[lane] >> shift, hash = number * 0x9E3779B1u >> 24;
        uint32_t left = number <= highest && seen[hash / 64] >> hash % 64 & 1 ? count : 0;
        while (left && pieces->numbers[left - 1] != number)
            left--;
        if (left) {
            pieces->lanes[left - 1]++;
            continue;
        }
        seen[hash / 64] |= UINT64_C(1) << hash % 64;
        highest = number > highest ? number : highest;
        pieces->numbers[count] = number;
        pieces->lanes[count++] = 1;
    }
    pieces->count = count;
}

static bool never_goes_back(const uint32_t *offsets)
{
    uint32_t descents = 0;
    for (int lane = 1; lane < EMU_WARP_SIZE; lane++)
        descents += offsets[lane] < offsets[lane - 1];
    return !descents;
}

// The same without the lanes: at once for a dense access, and with no search for an ordered one.
static void find_span(const EmuAccess *access, unsigned shift, Pieces *pieces)
{
    const uint32_t *offsets = access->offsets;
    const bool is_whole = access->group.lanes == EMU_ALL_LANES;
    uint32_t count = 0;
    if (is_whole && access->span == EMU_WARP_SIZE && (uint32_t)access->stride <= 1u << shift) {
        for (uint32_t at = offsets[0] >> shift; at <= offsets[31] >> shift; at++)
            pieces->numbers[count++] = at;
    } else if (is_whole && never_goes_back(offsets)) {
        for (uint32_t lane = 0, last = UINT32_MAX; lane < EMU_WARP_SIZE; lane++) {
            const uint32_t number = pieces->numbers[count] = offsets[lane] >> shift;
            count += number != last;
            last = number;
        }
    } else {
        find_pieces(access, shift, pieces);
        return;
    }
    pieces->count = count;
}

static uint32_t count_pieces(const EmuAccess *access, unsigned shift)
{
    Pieces pieces;
    find_span(access, shift, &pieces);
    return pieces.count;
}

static Traffic *traffic_of(LaunchState *launch, EmuSite site)
{
    SiteCounts *counts = timing_site(launch, site);
    if (!counts->traffic)
        counts->traffic = emu_zeroed(1, sizeof(Traffic));
    return counts->traffic;
}

static Use *uses_of(const Timing *timing, EmuAllocation *allocation)
{
    void **shadow = &allocation->shadows[timing->observer.id];
    if (!*shadow)
        *shadow = emu_zeroed(allocation->bytes / BURST_BYTES + 1, sizeof(Use));
    return *shadow;
}

static Footprint *footprint_of(LaunchState *launch, Traffic *traffic, const EmuAllocation *memory)
{
    uint32_t at = traffic->footprint;
    if (at >= launch->footprints.count || launch->footprints.items[at].address != memory->address)
        for (at = 0; at < launch->footprints.count; at++)
            if (launch->footprints.items[at].address == memory->address)
                break;
    if (at == launch->footprints.count) {
        const size_t bursts = (memory->bytes + BURST_BYTES - 1) / BURST_BYTES;
        EMU_PUSH(launch->footprints, (Footprint){memory->address, (double)bursts, 0});
    }
    traffic->footprint = at;
    return &launch->footprints.items[at];
}

static Pace pace_of(const LaunchState *launch, uint32_t sms, uint32_t round)
{
    const uint64_t room = (uint64_t)launch->blocks_per_sm * sms;
    return (Pace){room < launch->blocks ? room : launch->blocks,
                  launch->ended ? (float)(launch->rounds / launch->ended) : (float)round};
}

// Where a block stands for several, so did the one that last used its data: the skipped blocks
// between them used it as often, and the last of those is that many times nearer.
static uint32_t nearest_user(const EmuResident *block, uint32_t last_run)
{
    const double distance = (double)block->index - last_run;
    return distance > 0 ? block->index - (uint32_t)ceil(distance / block->weight) : last_run;
}

static void use_l2(Timing *timing, const EmuAccess *access, Traffic *traffic, uint32_t round)
{
    const EmuResident *block = access->group.block;
    LaunchState *launch = timing_block(&timing->observer, block)->launch;
    const Pace pace = pace_of(launch, timing->observer.device->spec->sm_count, round);
    const bool writes = access->kind != EMU_LOAD;
    Use *uses = uses_of(timing, access->allocation), judged = {0};
    Ages ages = {AGE_NEVER, AGE_NEVER, false}; // Of `judged`, which neighbours often share.
    uint32_t first_touches = 0, dirtied = 0, oldest = 0;
    Pieces bursts;
    find_span(access, BURST_SHIFT, &bursts);
    for (uint32_t i = 0; i < bursts.count; i++) {
        Use *use = &uses[bursts.numbers[i]];
        if (memcmp(use, &judged, sizeof judged) != 0) {
            judged = *use;
            const uint32_t index = judged.block - launch->first_block;
            if (index < launch->blocks)
                ages = reuse_ages_within(pace, nearest_user(block, index), judged, block->index,
                                         round);
            else
                ages = reuse_ages_since(&timing->history, judged);
        }
        traffic->ages[L2_DATA][ages.of_data] += block->weight;
        oldest = ages.of_wait > oldest ? ages.of_wait : oldest;
        first_touches += ages.of_data >= AGE_EARLIER;
        const bool was_dirty = use->dirty && ages.of_data < AGE_EARLIER;
        dirtied += writes && !was_dirty;
        *use = reuse_after(judged, ages, launch->first_block + block->index, round);
        use->dirty = was_dirty || writes;
        use->fill_age *= !writes; // Nobody waits for a store.
    }
    traffic->ages[L2_WAIT][oldest] += block->weight;
    traffic->dirtied += block->weight * dirtied;
    if (!first_touches)
        return;
    Footprint *footprint = footprint_of(launch, traffic, access->allocation);
    if (footprint->first_touches < footprint->bursts)
        timing->history.bursts += block->weight * first_touches;
    footprint->first_touches += block->weight * first_touches;
}

// The shadow is a hash table that forgets on a collision. L1 keeps nothing from launch to launch.
static void use_l1(Timing *timing, const EmuAccess *access, Traffic *traffic, uint32_t round)
{
    const BlockState *state = timing_block(&timing->observer, access->group.block);
    const Pace pace = pace_of(state->launch, 1, round);
    const uint32_t block = access->group.block->index / timing->observer.device->spec->sm_count;
    const uint64_t salt =
        (access->allocation->address + (state->launch->number << 12) + state->sm) *
        0x9E3779B97F4A7C15u;
    if (!timing->l1)
        timing->l1 = emu_zeroed(L1_ENTRIES, sizeof(L1Entry));
    uint32_t oldest = 0;
    Pieces sectors;
    find_span(access, SECTOR_SHIFT, &sectors);
    for (uint32_t i = 0; i < sectors.count; i++) {
        const uint64_t tag = (salt ^ salt >> 29) + sectors.numbers[i];
        const uint64_t line = (tag >> 2) * 0x9E3779B97F4A7C15u >> 32;
        L1Entry *entry = &timing->l1[(line << 2 | (tag & 3)) % L1_ENTRIES];
        const Ages ages = entry->tag == tag
                              ? reuse_ages_within(pace, entry->use.block, entry->use, block, round)
                              : (Ages){AGE_NEVER, AGE_NEVER, false};
        traffic->ages[L1_DATA][ages.of_data]++;
        oldest = ages.of_wait > oldest ? ages.of_wait : oldest;
        *entry = (L1Entry){tag, reuse_after(entry->use, ages, block, round)};
    }
    traffic->ages[L1_WAIT][oldest]++;
}

// L2 serves a sector's words together, and the lanes that want one word in turn.
static void add_global_atomic(const EmuAccess *access, const BlockState *state, Traffic *traffic)
{
    LaunchState *launch = state->launch;
    const EmuResident *block = access->group.block;
    if (!launch->contention)
        launch->contention = emu_zeroed(ATOMIC_SECTORS, sizeof(Contention));
    Pieces words, sectors;
    find_pieces(access, WORD_SHIFT, &words);
    find_pieces(access, SECTOR_SHIFT, &sectors);
    const uint64_t salt = access->allocation->address * 0x9E3779B97F4A7C15u >> 40 << 2;
    uint32_t collisions = 0;
    for (uint32_t i = 0; i < sectors.count; i++) {
        uint32_t passes = 1;
        for (uint32_t k = 0; sectors.lanes[i] > 1 && k < words.count; k++)
            if (words.numbers[k] >> (SECTOR_SHIFT - WORD_SHIFT) == sectors.numbers[i])
                passes = words.lanes[k] > passes ? words.lanes[k] : passes;
        Contention *at = &launch->contention[(salt + sectors.numbers[i]) % ATOMIC_SECTORS];
        at->is_shared |= at->passes && at->block != (uint32_t)block->index;
        at->block = block->index;
        at->passes += passes;
        at->weighted_passes += block->weight * passes;
        traffic->tallies[ATOMIC_PASSES] += state->trace_weight * passes;
        collisions = passes > collisions ? passes : collisions;
    }
    traffic->tallies[COLLISIONS] += state->trace_weight * collisions;
}

static void add_shared_atomic(const EmuAccess *access, double weight, Traffic *traffic)
{
    Pieces words;
    find_pieces(access, WORD_SHIFT, &words);
    uint32_t banks[BANKS] = {0}, passes = 0, collisions = 0;
    for (uint32_t i = 0; i < words.count; i++) {
        const uint32_t load = banks[words.numbers[i] % BANKS] += words.lanes[i];
        passes = load > passes ? load : passes;
        collisions = words.lanes[i] > collisions ? words.lanes[i] : collisions;
    }
    traffic->tallies[ATOMIC_PASSES] += weight * passes;
    traffic->tallies[COLLISIONS] += weight * collisions;
}

static void tally(const EmuAccess *access, const BlockState *state, Traffic *traffic)
{
    const double weight = state->trace_weight;
    double *tallies = traffic->tallies;
    if (!access->allocation) {
        const EmuTransactions passes = emu_count_wavefronts(access);
        tallies[SHARED_REQUESTS] += weight;
        tallies[SHARED_PASSES] += weight * passes.actual;
        tallies[SHARED_IDEAL_PASSES] += weight * passes.ideal;
    } else if (access->allocation->kind == EMU_MEMORY_CONSTANT) {
        tallies[OTHER_REQUESTS] += weight;
        tallies[OTHER_PASSES] += weight * count_pieces(access, WORD_SHIFT);
        traffic->table_bytes = access->allocation->bytes;
    } else {
        const EmuTransactions sectors = emu_count_sectors(access);
        tallies[GLOBAL_REQUESTS] += weight;
        tallies[SECTORS] += weight * sectors.actual;
        tallies[IDEAL_SECTORS] += weight * sectors.ideal;
        tallies[LINES] += weight * count_pieces(access, LINE_SHIFT);
        tallies[BANK_PASSES] += weight * emu_count_wavefronts(access).actual;
    }
    if (access->kind != EMU_ATOMIC)
        return;
    tallies[ATOMIC_LANES] += weight * __builtin_popcount(access->group.lanes);
    if (!access->allocation)
        add_shared_atomic(access, weight, traffic);
}

void timing_on_access(EmuObserver *self, const EmuAccess *access)
{
    BlockState *state = timing_block(self, access->group.block);
    const bool is_global = access->allocation && access->allocation->kind != EMU_MEMORY_CONSTANT;
    if (access->role == EMU_ASYNC_END || (!is_global && !state->trace_weight))
        return;
    Traffic *traffic = traffic_of(state->launch, access->group.site);
    if (state->trace_weight)
        tally(access, state, traffic);
    if (!is_global)
        return;
    if (access->kind == EMU_ATOMIC)
        add_global_atomic(access, state, traffic);
    const uint32_t round = state->rounds[access->group.warp]++;
    use_l2((Timing *)self, access, traffic, round);
    if (state->sm && access->kind == EMU_LOAD)
        use_l1((Timing *)self, access, traffic, round);
}

// A card interleaves the threads' stacks word by word, so each depth that a request reaches is
// another line.
void timing_on_local_access(EmuObserver *self, const EmuAccess *access)
{
    const BlockState *state = timing_block(self, access->group.block);
    if (!state->trace_weight)
        return;
    uint32_t depths[EMU_WARP_SIZE] = {0};
    EMU_EACH_BIT(lane, access->group.lanes)
    depths[lane] = access->offsets[lane] - lane * EMU_LOCAL_PIECE_BYTES;
    EmuAccess by_depth = *access;
    by_depth.offsets = depths;
    by_depth.span = 0;
    double *tallies = traffic_of(state->launch, access->group.site)->tallies;
    tallies[OTHER_REQUESTS] += state->trace_weight;
    tallies[OTHER_PASSES] += state->trace_weight * count_pieces(&by_depth, WORD_SHIFT);
}

void timing_touch(Timing *timing, EmuAllocation *allocation, size_t offset, size_t bytes)
{
    const size_t kept = bytes < LARGEST_CACHE_BYTES ? bytes : LARGEST_CACHE_BYTES;
    const size_t first = (offset + bytes - kept) / BURST_BYTES;
    const size_t count = (offset + bytes + BURST_BYTES - 1) / BURST_BYTES - first;
    History *history = &timing->history;
    const uint32_t index = reuse_begin(history, count / BURSTS_PER_COPY_BLOCK + 1);
    Stretch *stretch = &history->stretches.items[index];
    Use *uses = uses_of(timing, allocation) + first;
    for (size_t i = 0; i < count; i++)
        uses[i] = (Use){.block = stretch->first_block + i / BURSTS_PER_COPY_BLOCK};
    stretch->bursts_after = history->bursts += (double)count;
}
