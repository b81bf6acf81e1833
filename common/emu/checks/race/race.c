// Routes the device's events to the parts of the race check.
#include "emu/checks/race/race.h"

#include <stdlib.h>

#include "emu/checks/race/check.h"

static RaceCheck *check_of(EmuObserver *self)
{
    return (RaceCheck *)self;
}

static RaceResident *resident_of(const EmuObserver *self, const EmuResident *block)
{
    return block->shadows[self->id];
}

// Returns the operation's horizon. In a program with one stream, each starts from a clean slate.
static EmuOperation begin_operation(RaceCheck *check, EmuOperation operation)
{
    const EmuOperation horizon = emu_operation_horizon(check->observer.device, operation);
    if (operation <= check->latest_operation)
        return horizon;
    if (horizon > check->latest_operation) {
        race_summaries_forget(&check->summaries);
        race_pool_clear(&check->pool);
        race_signals_clear(&check->global_signals);
        race_launches_forget(&check->launches);
        race_handovers_forget(&check->handovers);
    }
    check->latest_operation = operation;
    return horizon;
}

static void on_launch_begin(EmuObserver *self, const EmuLaunch *launch)
{
    RaceCheck *check = check_of(self);
    const EmuOperation horizon = begin_operation(check, launch->operation);
    EMU_PUSH(check->running, (RaceRunning){launch->operation, horizon});
}

static void on_launch_end(EmuObserver *self, const EmuLaunch *launch)
{
    RaceCheck *check = check_of(self);
    for (uint32_t i = 0; i < check->running.count; i++)
        if (check->running.items[i].operation == launch->operation)
            check->running.items[i] = check->running.items[--check->running.count];
    race_allocations_unmute(check);
    race_cas_loops_release(&check->cas_loops, launch->operation, self->device->findings);
}

static void on_block_begin(EmuObserver *self, EmuResident *block)
{
    RaceCheck *check = check_of(self);
    RaceResident *resident = resident_of(self, block);
    if (!resident) {
        resident = block->shadows[self->id] = emu_zeroed(1, sizeof *resident);
        EMU_PUSH(check->residents, resident);
    }
    race_order_begin(&resident->order, block, race_launches_number(&check->launches, block),
                     &check->global_signals);
    if (block->leader && emu_kernel_info(block->launch->kernel)->uses_cluster)
        race_cluster_begin(check, resident, resident_of(self, block->leader));
}

static void on_block_end(EmuObserver *self, EmuResident *block)
{
    RaceResident *resident = resident_of(self, block);
    if (resident->order.in_cluster)
        race_cluster_end(&resident->member);
    race_order_end(&resident->order);
    race_interval_end(&resident->interval, &check_of(self)->pool);
}

// An acquire or a release orders the block's shared memory too.
__attribute__((noinline)) static void on_unusual_access(RaceCheck *check, RaceResident *resident,
                                                        const EmuAccess *access)
{
    if (access->order > EMU_RELAXED)
        race_interval_leave_fast_path(check, resident);
    race_allocation_check(check, &resident->order, access);
}

static void on_access(EmuObserver *self, const EmuAccess *access)
{
    RaceCheck *check = check_of(self);
    RaceResident *resident = resident_of(self, access->group.block);
    if (!access->allocation) {
        if (resident->order.in_cluster)
            race_cluster_check(check, resident, resident_of(self, emu_access_owner(access)),
                               access);
        else
            race_interval_check(check, resident, access);
        return;
    }
    RaceAllocation *state = race_allocation_of(check, access->allocation);
    if (state && state->ready_for == resident->order.operation && access->order <= EMU_RELAXED)
        race_summaries_check(check, &resident->order, &state->shadow, access);
    else
        on_unusual_access(check, resident, access);
}

static void on_fence(EmuObserver *self, const EmuGroup *group, EmuScope scope)
{
    RaceResident *resident = resident_of(self, group->block);
    race_interval_leave_fast_path(check_of(self), resident);
    race_order_fence(&resident->order, group->warp, group->lanes, scope);
}

static void on_warp_sync(EmuObserver *self, const EmuGroup *group)
{
    RaceResident *resident = resident_of(self, group->block);
    RaceBlock *block = &resident->order;
    if (!race_order_is_whole_warp(block, group->warp, group->lanes) ||
        block->warps[group->warp].ticks + 1 >= RACE_MAX_TAG_TICKS)
        race_interval_leave_fast_path(check_of(self), resident);
    race_order_warp_sync(block, group->warp, group->lanes);
}

static void on_warp_exchange(EmuObserver *self, const EmuGroup *group)
{
    race_order_exchange(&resident_of(self, group->block)->order, group->warp, group->lanes);
}

static void on_barrier(EmuObserver *self, const EmuBarrierOpening *opening)
{
    RaceCheck *check = check_of(self);
    RaceResident *resident = resident_of(self, opening->block);
    if (!opening->whole_block) {
        race_interval_leave_fast_path(check, resident);
        race_order_partial_barrier(&resident->order, opening->lanes, opening->warps);
        return;
    }
    race_order_whole_barrier(&resident->order, opening->lanes, opening->warps);
    if (resident->order.in_cluster)
        return;
    race_interval_end(&resident->interval, &check->pool);
    emu_mute(&opening->block->shared_muted.loads, self,
             opening->one_site && race_proves_interval_read_only(
                                      &check->proofs, &self->device->sites, opening->site));
}

static void on_cluster_barrier(EmuObserver *self, const EmuGroup *group, EmuClusterStep step)
{
    RaceResident *resident = resident_of(self, group->block);
    if (resident->order.in_cluster)
        race_cluster_barrier(check_of(self), resident, group, step);
}

static void on_transfer(EmuObserver *self, const EmuTransfer *transfer)
{
    RaceCheck *check = check_of(self);
    EmuOperation horizon = begin_operation(check, transfer->operation);
    // A paused launch may yet race with a copy that this one comes after.
    for (uint32_t i = 0; i < check->running.count; i++)
        if (check->running.items[i].horizon < horizon)
            horizon = check->running.items[i].horizon;

    RaceCopy copy = {
        .operation = transfer->operation,
        .is_fill = transfer->is_fill,
        .offset = transfer->from_offset,
        .bytes = transfer->bytes,
        .is_free = transfer->is_free,
    };
    if (transfer->from && copy.bytes) {
        race_allocation_track(check, transfer->from);
        race_copies_add(check, transfer->from, copy, horizon);
    }
    copy.writes = true;
    copy.offset = transfer->to_offset;
    if (transfer->to && copy.bytes) {
        race_allocation_track(check, transfer->to);
        race_copies_add(check, transfer->to, copy, horizon);
    }
}

static void on_freeing(EmuObserver *self, EmuAllocation *allocation)
{
    RaceAllocation *state = race_allocation_of(check_of(self), allocation);
    if (state)
        race_allocation_free(check_of(self), state);
    allocation->shadows[self->id] = NULL;
}

// The device's blocks and allocations may be gone by now.
static void on_destroy(EmuObserver *self)
{
    RaceCheck *check = check_of(self);
    while (check->allocations.count)
        race_allocation_free(check, check->allocations.items[0]);
    for (uint32_t i = 0; i < check->residents.count; i++) {
        RaceResident *resident = check->residents.items[i];
        race_cluster_end(&resident->member);
        race_order_end(&resident->order);
        race_interval_free(&resident->interval, &check->pool);
        free(resident);
    }
    race_pool_free(&check->pool);
    race_signals_clear(&check->global_signals);
    race_cas_loops_free(&check->cas_loops);
    race_proofs_free(&check->proofs);
    free(check->summaries.all.items);
    free(check->muted.items);
    free(check->allocations.items);
    free(check->residents.items);
    free(check->running.items);
    free(check->launches.runs.items);
    free(check->handovers.all.items);
    free(check);
}

EmuObserver *emu_race_check_attach(EmuDevice *device)
{
    RaceCheck *check = emu_zeroed(1, sizeof *check);
    check->handovers.device = device;
    race_summaries_forget(&check->summaries);
    check->observer.on = (EmuEvents){
        .destroy = on_destroy,
        .transfer = on_transfer,
        .freeing = on_freeing,
        .launch_begin = on_launch_begin,
        .launch_end = on_launch_end,
        .block_begin = on_block_begin,
        .block_end = on_block_end,
        .access = on_access,
        .fence = on_fence,
        .barrier = on_barrier,
        .cluster_barrier = on_cluster_barrier,
        .warp_sync = on_warp_sync,
        .warp_exchange = on_warp_exchange,
    };
    emu_subscribe(device, &check->observer);
    return &check->observer;
}
