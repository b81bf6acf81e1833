// Happens-before among the threads of running blocks.
//
// Each warp counts time, and ticks whenever it synchronises. The two common cases need one number
// each: all that a block did before its last full barrier is ordered before what it does now, and
// so is all that a warp did before its last full __syncwarp. The rest lives in per-thread vector
// clocks, which a block gets only when it first needs them.
#ifndef EMU_RACE_ORDER_H
#define EMU_RACE_ORDER_H

#include "emu/checks/race/record.h"
#include "emu/checks/race/signals.h"

// A fence publishes what its thread knows. An atomic or volatile write passes on what its thread
// has seen published, a read picks that up, and the reader's own fence turns it into knowledge.
// Barriers spread all three clocks, so any thread of a block may play any of these parts.
typedef enum {
    RACE_KNOWN,
    RACE_PUBLISHED_TO_BLOCK,
    RACE_PUBLISHED_TO_DEVICE,
    RACE_CLOCK_COUNT,
} RaceClockRole;

typedef struct {
    RaceClock *clocks[RACE_CLOCK_COUNT];
} RaceThread;

// All since the last full barrier, which sets it to zeros.
typedef struct {
    uint32_t ticks, ticks_at_sync;
    uint32_t polled_lanes; // Have read an atomic or volatile.
} RaceWarp;

// All zeros is fit for race_order_begin.
typedef struct {
    EmuOperation operation;
    uint32_t number; // As in a record.
    uint32_t barrier_time;
    uint32_t thread_count, shared_bytes;
    uint32_t changed_warps; // A bit for each of `warps` that is not all zeros.
    bool kernel_has_fences;
    bool has_fenced, has_fenced_device;
    bool has_polled_global;
    bool in_cluster;     // Other blocks may reach its shared memory, or meet it at a barrier.
    RaceThread *threads; // NULL while every clock is empty.
    RaceSignals block_signals, device_signals; // Those that only this block can read.
    RaceSignals cluster_signals;               // On its shared memory, for those.
    RaceSignals *global_signals;               // The device's.
    RaceWarp warps[EMU_MAX_WARPS];
} RaceBlock;

static inline uint32_t race_order_now(const RaceBlock *block, unsigned warp)
{
    return block->barrier_time + block->warps[warp].ticks;
}

// The warp's accesses before this time come before all that its lanes do next.
static inline uint32_t race_order_sync_time(const RaceBlock *block, unsigned warp)
{
    return block->barrier_time + block->warps[warp].ticks_at_sync;
}

void race_order_begin(RaceBlock *block, const EmuResident *resident, uint32_t number,
                      RaceSignals *global_signals);
void race_order_end(RaceBlock *block);

bool race_order_is_whole_warp(const RaceBlock *block, unsigned warp, uint32_t lanes);
void race_order_whole_barrier(RaceBlock *block, const uint32_t *lanes, uint32_t warps);
void race_order_partial_barrier(RaceBlock *block, const uint32_t *lanes, uint32_t warps);
void race_order_warp_sync(RaceBlock *block, unsigned warp, uint32_t lanes);

// A shuffle or vote orders no memory, but it can pass a signal on, as when lane 0 draws a ticket.
void race_order_exchange(RaceBlock *block, unsigned warp, uint32_t lanes);

void race_order_fence(RaceBlock *block, unsigned warp, uint32_t lanes, EmuScope scope);

// The two halves of a barrier that spans blocks. The first adds to `pool` what the lanes have seen
// published and, if they release, all that they know; the second gives them all that a clock knows.
void race_order_arrive(RaceBlock *block, unsigned warp, uint32_t lanes, bool releases,
                       RaceClock **pool);
void race_order_acquire(RaceBlock *block, unsigned warp, uint32_t lanes, RaceClock *clock);

// Whether any thread of the block, in any of its clocks, has this lane's access.
bool race_order_has_heard_of(const RaceBlock *block, const RaceRecord *record, unsigned lane);

bool race_order_releases(const EmuAccess *access);

// All that an atomic or volatile access does to a block that has no clocks and has used no fence.
void race_order_note_poll(RaceBlock *block, const EmuAccess *access);

// What an atomic or volatile access acquires and releases. Shared memory is `owner`'s.
void race_order_communicate(RaceBlock *block, RaceBlock *owner, const EmuAccess *access);

// The lanes of the record's warp whose access comes before whatever all of `lanes` do next.
// A thread's order with itself is left to the caller.
uint32_t race_order_lanes_before(const RaceBlock *block, unsigned warp, uint32_t lanes,
                                 const RaceRecord *record);

// The lanes of the record's warp whose access would come before this thread, had it used a fence.
uint32_t race_order_lanes_published(const RaceBlock *block, unsigned thread,
                                    const RaceRecord *record);

#endif
