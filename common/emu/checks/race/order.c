#include "emu/checks/race/order.h"

#include <stdlib.h>
#include <string.h>

#include "emu/base/heap.h"
#include "emu/checks/race/lanes.h"

// Shared memory's words are numbered apart from every global address, block by block.
enum { SHARED_WORD_BITS = 20 };
static const uint64_t FIRST_SHARED_WORD = UINT64_C(1) << 62;

static unsigned warp_count(const RaceBlock *block)
{
    return (block->thread_count + EMU_WARP_SIZE - 1) / EMU_WARP_SIZE;
}

bool race_order_is_whole_warp(const RaceBlock *block, unsigned warp, uint32_t lanes)
{
    const uint32_t threads = block->thread_count - warp * EMU_WARP_SIZE;
    return (lanes | (threads < EMU_WARP_SIZE ? EMU_ALL_LANES << threads : 0)) == EMU_ALL_LANES;
}

static RaceClock **clocks_of(RaceBlock *block, unsigned warp, unsigned lane)
{
    if (!block->threads)
        block->threads = emu_zeroed(1, sizeof(RaceThread) * EMU_WARP_SIZE * warp_count(block));
    return block->threads[warp * EMU_WARP_SIZE + lane].clocks;
}

static void drop_clocks(RaceBlock *block)
{
    if (!block->threads)
        return;
    for (unsigned thread = 0; thread < warp_count(block) * EMU_WARP_SIZE; thread++)
        for (int role = 0; role < RACE_CLOCK_COUNT; role++)
            race_clock_assign(&block->threads[thread].clocks[role], NULL);
    free(block->threads);
    block->threads = NULL;
}

static RaceWarp *change_warp(RaceBlock *block, unsigned warp)
{
    block->changed_warps |= 1u << warp;
    return &block->warps[warp];
}

// Returns the most ticks that any had counted.
static uint32_t reset_warps(RaceBlock *block)
{
    uint32_t most = 0;
    for (; block->changed_warps; block->changed_warps &= block->changed_warps - 1) {
        RaceWarp *warp = &block->warps[race_lowest(block->changed_warps)];
        most = warp->ticks > most ? warp->ticks : most;
        *warp = (RaceWarp){0};
    }
    return most;
}

void race_order_begin(RaceBlock *block, const EmuResident *resident, uint32_t number,
                      RaceSignals *global_signals)
{
    const EmuLaunch *launch = resident->launch;
    block->shared_bytes = resident->shared_bytes;
    block->operation = launch->operation;
    block->number = number;
    block->barrier_time = 0;
    block->thread_count = launch->block[0] * launch->block[1] * launch->block[2];
    block->kernel_has_fences = emu_kernel_info(launch->kernel)->has_fences;
    block->has_fenced = block->has_fenced_device = block->has_polled_global = false;
    block->global_signals = global_signals;
}

void race_order_end(RaceBlock *block)
{
    reset_warps(block);
    drop_clocks(block);
    race_signals_clear(&block->block_signals);
    race_signals_clear(&block->device_signals);
    race_signals_clear(&block->cluster_signals);
    block->in_cluster = false;
}

// Adds what the lanes have done so far, and the past that their warp has synchronised with.
static void add_past(RaceClock **clock, const RaceBlock *block, unsigned warp, uint32_t lanes)
{
    if (block->barrier_time)
        race_clock_raise(clock, block->number, RACE_WHOLE_BLOCK, 1, block->barrier_time);
    if (block->warps[warp].ticks_at_sync)
        race_clock_raise(clock, block->number, warp, EMU_ALL_LANES,
                         race_order_sync_time(block, warp));
    if (lanes)
        race_clock_raise(clock, block->number, warp, lanes, race_order_now(block, warp) + 1);
}

// Gives each of the threads the union of their clocks and `extra`. `lanes[0]` is for `first`.
static void pool_role(RaceBlock *block, RaceClockRole role, unsigned first, const uint32_t *lanes,
                      unsigned warps, RaceClock *extra)
{
    RaceClock *pool = NULL, *last = NULL;
    for (unsigned w = 0; w < warps; w++) {
        for (uint32_t rest = lanes[w]; rest; rest &= rest - 1) {
            RaceClock *clock = clocks_of(block, first + w, race_lowest(rest))[role];
            if (clock != last)
                race_clock_join(&pool, last = clock);
        }
    }
    race_clock_join(&pool, extra);
    for (unsigned w = 0; pool && w < warps; w++)
        for (uint32_t rest = lanes[w]; rest; rest &= rest - 1)
            race_clock_assign(&clocks_of(block, first + w, race_lowest(rest))[role], pool);
    race_clock_assign(&pool, NULL);
}

static void pool_clocks(RaceBlock *block, unsigned first, const uint32_t *lanes, unsigned warps,
                        RaceClock *known)
{
    pool_role(block, RACE_KNOWN, first, lanes, warps, known);
    pool_role(block, RACE_PUBLISHED_TO_BLOCK, first, lanes, warps, NULL);
    pool_role(block, RACE_PUBLISHED_TO_DEVICE, first, lanes, warps, NULL);
}

void race_order_exchange(RaceBlock *block, unsigned warp, uint32_t lanes)
{
    if (!block->threads)
        return;
    pool_role(block, RACE_PUBLISHED_TO_BLOCK, warp, &lanes, 1, NULL);
    pool_role(block, RACE_PUBLISHED_TO_DEVICE, warp, &lanes, 1, NULL);
}

// A meeting of threads that are neither a whole warp nor the whole block.
static void meet(RaceBlock *block, unsigned first, const uint32_t *lanes, unsigned warps)
{
    RaceClock *past = NULL;
    for (unsigned w = 0; w < warps; w++) {
        if (lanes[w]) {
            add_past(&past, block, first + w, lanes[w]);
            change_warp(block, first + w)->ticks++;
        }
    }
    pool_clocks(block, first, lanes, warps, past);
    race_clock_assign(&past, NULL);
}

void race_order_warp_sync(RaceBlock *block, unsigned warp, uint32_t lanes)
{
    if (!race_order_is_whole_warp(block, warp, lanes)) {
        meet(block, warp, &lanes, 1);
        return;
    }
    block->warps[warp].ticks_at_sync = ++change_warp(block, warp)->ticks;
    if (block->threads)
        pool_clocks(block, warp, &lanes, 1, NULL);
}

void race_order_partial_barrier(RaceBlock *block, const uint32_t *lanes, uint32_t warps)
{
    meet(block, 0, lanes, warps);
}

void race_order_whole_barrier(RaceBlock *block, const uint32_t *lanes, uint32_t warps)
{
    block->barrier_time += reset_warps(block) + 1;
    if (!block->has_fenced && !block->has_polled_global && !block->in_cluster)
        drop_clocks(block); // They speak only of this block, and barrier_time now says more.
    else if (block->threads)
        pool_clocks(block, 0, lanes, warps, NULL);
}

static void note_fence(RaceBlock *block, bool device)
{
    block->has_fenced = true;
    block->has_fenced_device |= device;
}

void race_order_fence(RaceBlock *block, unsigned warp, uint32_t lanes, EmuScope scope)
{
    const bool device = scope != EMU_SCOPE_BLOCK;
    note_fence(block, device);
    RaceClock *past = NULL;
    add_past(&past, block, warp, 0);
    for (; lanes; lanes &= lanes - 1) {
        const unsigned lane = race_lowest(lanes);
        RaceClock **clocks = clocks_of(block, warp, lane);
        race_clock_join(&clocks[RACE_KNOWN], clocks[RACE_PUBLISHED_TO_BLOCK]);
        if (device)
            race_clock_join(&clocks[RACE_KNOWN], clocks[RACE_PUBLISHED_TO_DEVICE]);

        RaceClock **published = &clocks[RACE_PUBLISHED_TO_BLOCK];
        race_clock_assign(published, clocks[RACE_KNOWN]);
        race_clock_join(published, past);
        race_clock_raise(published, block->number, warp, 1u << lane,
                         race_order_now(block, warp) + 1);
        if (device)
            race_clock_assign(&clocks[RACE_PUBLISHED_TO_DEVICE], *published);
    }
    race_clock_assign(&past, NULL);
    change_warp(block, warp)->ticks++;
}

void race_order_arrive(RaceBlock *block, unsigned warp, uint32_t lanes, bool releases,
                       RaceClock **pool)
{
    const RaceClock *last[RACE_CLOCK_COUNT] = {0};
    EMU_EACH_BIT(lane, block->threads ? lanes : 0)
    {
        RaceClock **clocks = clocks_of(block, warp, lane);
        for (int role = releases ? RACE_KNOWN : RACE_PUBLISHED_TO_DEVICE; role < RACE_CLOCK_COUNT;
             role++) {
            if (clocks[role] != last[role])
                race_clock_join(pool, clocks[role]);
            last[role] = clocks[role];
        }
    }
    if (!releases)
        return;
    add_past(pool, block, warp, lanes);
    change_warp(block, warp)->ticks++;
}

void race_order_acquire(RaceBlock *block, unsigned warp, uint32_t lanes, RaceClock *clock)
{
    EMU_EACH_BIT(lane, clock ? lanes : 0)
    race_clock_join(&clocks_of(block, warp, lane)[RACE_KNOWN], clock);
}

bool race_order_has_heard_of(const RaceBlock *block, const RaceRecord *record, unsigned lane)
{
    for (unsigned thread = 0; block->threads && thread < block->thread_count; thread++)
        for (int role = 0; role < RACE_CLOCK_COUNT; role++)
            if (race_clock_lanes(block->threads[thread].clocks[role], record->block, record->warp,
                                 record->time) >>
                    lane &
                1)
                return true;
    return false;
}

// The signals on the access's memory that other blocks read too; NULL if it cannot reach them.
static RaceSignals *far_signals(const RaceBlock *block, RaceBlock *owner, const EmuAccess *access)
{
    return access->scope == EMU_SCOPE_BLOCK ? NULL
           : access->allocation             ? block->global_signals
           : block->in_cluster              ? &owner->cluster_signals
                                            : NULL;
}

static void receive(RaceBlock *block, const RaceSignals *beyond, const EmuAccess *access,
                    unsigned lane, uint64_t word)
{
    RaceClock *near = race_signals_read(&block->block_signals, word);
    RaceClock *relayed = race_signals_read(&block->device_signals, word);
    RaceClock *far = beyond ? race_signals_read(beyond, word) : NULL;
    if (!near && !relayed && !far)
        return;
    RaceClock **clocks = clocks_of(block, access->group.warp, lane);
    race_clock_join(&clocks[RACE_PUBLISHED_TO_BLOCK], near);
    race_clock_join(&clocks[RACE_PUBLISHED_TO_DEVICE], relayed);
    race_clock_join(&clocks[RACE_PUBLISHED_TO_DEVICE], far);
    if (access->order == EMU_ACQUIRE || access->order == EMU_ACQUIRE_RELEASE) {
        race_clock_join(&clocks[RACE_KNOWN], near);
        race_clock_join(&clocks[RACE_KNOWN], far);
    }
}

bool race_order_releases(const EmuAccess *access)
{
    return access->order == EMU_RELEASE || access->order == EMU_ACQUIRE_RELEASE;
}

// A write adds to the word's signal and never replaces it: what an earlier writer published had
// reached memory before its own write did.
static void send(RaceBlock *block, RaceSignals *beyond, const EmuAccess *access, unsigned lane,
                 uint64_t word)
{
    RaceClock **clocks = clocks_of(block, access->group.warp, lane);
    RaceSignals *wide = beyond ? beyond : &block->device_signals;
    race_signals_add(&block->block_signals, word, clocks[RACE_PUBLISHED_TO_BLOCK]);
    race_signals_add(wide, word, clocks[RACE_PUBLISHED_TO_DEVICE]);
    if (!race_order_releases(access))
        return;
    RaceClock *released = NULL;
    race_clock_assign(&released, clocks[RACE_KNOWN]);
    add_past(&released, block, access->group.warp, 1u << lane);
    race_signals_add(&block->block_signals, word, released);
    if (access->scope != EMU_SCOPE_BLOCK)
        race_signals_add(wide, word, released);
    race_clock_assign(&released, NULL);
}

void race_order_note_poll(RaceBlock *block, const EmuAccess *access)
{
    if (access->kind == EMU_STORE)
        return;
    change_warp(block, access->group.warp)->polled_lanes |= access->group.lanes;
    block->has_polled_global |= access->allocation != NULL;
}

// Of `lanes`, the first few that read the same place as `lane`, and know just what it does.
static uint32_t lanes_like(const RaceBlock *block, const EmuAccess *access, unsigned lane,
                           uint32_t lanes)
{
    const RaceThread *threads = &block->threads[access->group.warp * EMU_WARP_SIZE];
    uint32_t rest = lanes;
    for (unsigned next; rest; rest ^= 1u << next) {
        next = emu_earliest_lane(access, rest);
        if (access->offsets[next] != access->offsets[lane] ||
            memcmp(&threads[next], &threads[lane], sizeof *threads) != 0)
            break;
    }
    return lanes & ~rest;
}

static void share_clocks(RaceBlock *block, unsigned warp, unsigned lane, uint32_t others)
{
    EMU_EACH_BIT(other, others)
    for (int role = 0; role < RACE_CLOCK_COUNT; role++)
        race_clock_assign(&clocks_of(block, warp, other)[role], clocks_of(block, warp, lane)[role]);
}

void race_order_communicate(RaceBlock *block, RaceBlock *owner, const EmuAccess *access)
{
    const bool reads = access->kind != EMU_STORE, writes = access->kind != EMU_LOAD;
    race_order_note_poll(block, access);
    if (race_order_releases(access))
        note_fence(block, access->scope != EMU_SCOPE_BLOCK);
    else if (!block->has_fenced && !block->global_signals->row_count && !block->threads &&
             !owner->cluster_signals.row_count)
        return; // Nothing has been published, as in a histogram.

    RaceSignals *beyond = far_signals(block, owner, access);
    const uint64_t base = access->allocation ? access->allocation->address
                                             : (uint64_t)owner->number << (SHARED_WORD_BITS + 2);
    for (uint32_t rest = access->group.lanes; rest;) {
        const unsigned lane = emu_earliest_lane(access, rest);
        rest ^= 1u << lane;
        // A warp that polls one flag thus keeps one clock, and not 32 that are equal.
        const uint32_t alike =
            block->threads && !writes ? lanes_like(block, access, lane, rest) : 0;
        rest ^= alike;
        const uint64_t first =
            (base + access->offsets[lane]) / 4 + (access->allocation ? 0 : FIRST_SHARED_WORD);
        for (uint64_t word = first; word < first + (access->bytes + 3) / 4; word++) {
            if (reads)
                receive(block, beyond, access, lane, word);
            if (writes && (block->threads || race_order_releases(access)))
                send(block, beyond, access, lane, word);
        }
        share_clocks(block, access->group.warp, lane, alike);
    }
    if (race_order_releases(access))
        change_warp(block, access->group.warp)->ticks++;
}

uint32_t race_order_lanes_before(const RaceBlock *block, unsigned warp, uint32_t lanes,
                                 const RaceRecord *record)
{
    if (record->block == block->number &&
        (record->time < block->barrier_time ||
         (record->warp == warp && record->time < race_order_sync_time(block, warp))))
        return EMU_ALL_LANES;
    if (!block->threads)
        return 0;
    const RaceThread *threads = &block->threads[warp * EMU_WARP_SIZE];
    const RaceClock *last = NULL;
    uint32_t before = EMU_ALL_LANES;
    for (; lanes && before; lanes &= lanes - 1) {
        const RaceClock *known = threads[race_lowest(lanes)].clocks[RACE_KNOWN];
        if (!known)
            return 0;
        if (known != last)
            before &= race_clock_lanes(last = known, record->block, record->warp, record->time);
    }
    return before;
}

uint32_t race_order_lanes_published(const RaceBlock *block, unsigned thread,
                                    const RaceRecord *record)
{
    uint32_t lanes = 0;
    for (int role = RACE_PUBLISHED_TO_BLOCK; block->threads && role < RACE_CLOCK_COUNT; role++)
        lanes |= race_clock_lanes(block->threads[thread].clocks[role], record->block, record->warp,
                                  record->time);
    return lanes;
}
