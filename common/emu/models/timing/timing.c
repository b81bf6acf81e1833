#include "emu/models/timing/timing.h"

#include "emu/device/memory.h"
#include "emu/device/queue.h"
#include "emu/models/timing/state.h"

#include <stdlib.h>

static void on_launch_begin(EmuObserver *self, const EmuLaunch *launch)
{
    Timing *timing = (Timing *)self;
    LaunchState *state = emu_zeroed(1, sizeof *state);
    state->launch = launch;
    state->number = timing->launches++;
    state->blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    state->stretch = reuse_begin(&timing->history, state->blocks);
    state->first_block = timing->history.stretches.items[state->stretch].first_block;
    state->blocks_per_sm = emu_blocks_per_sm(self->device, launch->kernel,
                                             launch->block[0] * launch->block[1] * launch->block[2],
                                             launch->dynamic_shared_bytes);
    EMU_PUSH(timing->running, state);
}

static void free_launch(LaunchState *state)
{
    for (uint32_t i = 0; i < state->sites.count; i++)
        free(state->sites.items[i].traffic);
    free(state->sites.items);
    free(state->footprints.items);
    free(state->contention);
    free(state);
}

static void on_launch_end(EmuObserver *self, const EmuLaunch *launch)
{
    Timing *timing = (Timing *)self;
    uint32_t at = 0;
    while (timing->running.items[at]->launch != launch)
        at++;
    LaunchState *state = timing->running.items[at];
    timing->running.items[at] = timing->running.items[--timing->running.count];
    timing->history.stretches.items[state->stretch].bursts_after = timing->history.bursts;
    timing_record_launch(timing, state);
    free_launch(state);
}

static bool on_device(const EmuAllocation *allocation)
{
    return allocation && !emu_allocation_on_host(allocation);
}

static const char *direction_of(const EmuTransfer *transfer)
{
    if (transfer->is_fill)
        return "fill";
    if (on_device(transfer->to))
        return on_device(transfer->from) ? "device to device" : "host to device";
    return on_device(transfer->from) ? "device to host" : "host to host";
}

static void on_transfer(EmuObserver *self, const EmuTransfer *transfer)
{
    Timing *timing = (Timing *)self;
    if (transfer->is_free)
        return;
    if (on_device(transfer->from))
        timing_touch(timing, transfer->from, transfer->from_offset, transfer->bytes);
    if (on_device(transfer->to))
        timing_touch(timing, transfer->to, transfer->to_offset, transfer->bytes);
    if (timing->copy.operation != transfer->operation) {
        timing_close_copy(timing);
        timing->copy = (OpenCopy){transfer->operation, direction_of(transfer),
                                  !transfer->to || (!transfer->from && !transfer->is_fill), 0};
    }
    timing->copy.bytes += transfer->bytes;
}

static void record_memory_call(Timing *timing, const char *kind, const EmuAllocation *allocation)
{
    const char *call = ((const EmuMemory *)allocation)->call;
    if (call && !allocation->from_heap && timing->observer.device->options.timing)
        timing_record_host_call(timing, kind, call, allocation->bytes);
}

static void on_allocated(EmuObserver *self, EmuAllocation *allocation)
{
    record_memory_call((Timing *)self, "allocate", allocation);
}

static void on_freeing(EmuObserver *self, EmuAllocation *allocation)
{
    record_memory_call((Timing *)self, "free", allocation);
    free(allocation->shadows[self->id]);
    allocation->shadows[self->id] = NULL;
}

static void on_host_waited(EmuObserver *self, const EmuDevice *device EMU_UNUSED)
{
    timing_record_host_call((Timing *)self, "wait", "", 0);
}

static void on_destroy(EmuObserver *self)
{
    Timing *timing = (Timing *)self;
    timing_clear_record(timing);
    for (uint32_t i = 0; i < timing->running.count; i++)
        free_launch(timing->running.items[i]);
    for (uint32_t i = 0; i < timing->blocks.count; i++)
        timing_free_block(timing->blocks.items[i]);
    free(timing->running.items);
    free(timing->blocks.items);
    free(timing->kernels.items);
    free(timing->sites_seen.items);
    free(timing->history.stretches.items);
    free(timing->l1);
    free(timing);
}

EmuObserver *emu_timing_attach(EmuDevice *device)
{
    Timing *timing = emu_zeroed(1, sizeof *timing);
    timing->observer.on = (EmuEvents){.destroy = on_destroy,
                                      .host_waited = on_host_waited,
                                      .allocated = on_allocated,
                                      .transfer = on_transfer,
                                      .freeing = on_freeing,
                                      .launch_begin = on_launch_begin,
                                      .launch_end = on_launch_end,
                                      .block_begin = timing_on_block_begin,
                                      .block_end = timing_on_block_end,
                                      .turn_end = timing_on_turn_end,
                                      .barrier = timing_on_barrier,
                                      .instruction = timing_on_instruction,
                                      .access = timing_on_access,
                                      .local_access = timing_on_local_access};
    emu_subscribe(device, &timing->observer);
    return &timing->observer;
}

void emu_timing_forget(EmuObserver *observer)
{
    emu_queue_run_all(observer->device);
    timing_clear_record((Timing *)observer);
}

void emu_timing_write(EmuObserver *observer, FILE *out)
{
    emu_queue_run_all(observer->device);
    timing_write_record((Timing *)observer, out);
}
