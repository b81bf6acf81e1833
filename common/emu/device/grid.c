// Makes grids, blocks and warps. A grid that has ended is kept, with all of its memory, for the
// next launch.
#include "emu/device/executor.h"
#include "emu/device/junk.h"
#include "emu/ir/addresses.h"

#include <stdlib.h>

enum { WORKSPACE_BYTES = 8 }; // Cooperative groups keep a size and a barrier counter there.

typedef struct EmuExecutor {
    EMU_ARRAY(EmuGrid *) grids; // Those with no launch are free.
} EmuExecutor;

EmuExecutor *emu_executor_new(void)
{
    return emu_zeroed(1, sizeof(EmuExecutor));
}

static void free_block(EmuBlock *block)
{
    for (uint32_t i = 0; i < EMU_MAX_WARPS && block->warps[i]; i++) {
        for (EmuBank bank = 0; bank < EMU_BANK_COUNT; bank++)
            free(block->warps[i]->stacks[bank]);
        free(block->warps[i]->local);
        free(block->warps[i]);
    }
    emu_flights_free(&block->flights);
    free(block->shared);
    free(block);
}

void emu_executor_free(EmuExecutor *executor)
{
    for (uint32_t i = 0; i < executor->grids.count; i++) {
        EmuGrid *grid = executor->grids.items[i];
        for (uint32_t slot = 0; slot < grid->slots.count; slot++)
            free_block(grid->slots.items[slot]);
        free(grid->slots.items);
        free(grid->windows.items);
        free(grid);
    }
    free(executor->grids.items);
    free(executor);
}

static EmuGrid *free_grid(EmuExecutor *executor)
{
    for (uint32_t i = 0; i < executor->grids.count; i++)
        if (!executor->grids.items[i]->launch)
            return executor->grids.items[i];
    EMU_PUSH(executor->grids, emu_zeroed(1, sizeof(EmuGrid)));
    return executor->grids.items[executor->grids.count - 1];
}

static void shape_blocks(EmuGrid *grid, const uint32_t *shape)
{
    if (memcmp(grid->shape, shape, sizeof grid->shape) == 0)
        return;
    memcpy(grid->shape, shape, sizeof grid->shape);
    grid->block_threads = shape[0] * shape[1] * shape[2];
    grid->warp_count = emu_round_up(grid->block_threads, EMU_WARP_SIZE) / EMU_WARP_SIZE;
    for (uint32_t i = 0; i < grid->warp_count; i++)
        grid->warp_lanes[i] = emu_low_bits(EMU_ALL_LANES, grid->block_threads - EMU_WARP_SIZE * i);
    for (uint32_t thread = 0; thread < grid->block_threads; thread++) {
        grid->thread_ids[0][thread] = thread % shape[0];
        grid->thread_ids[1][thread] = thread / shape[0] % shape[1];
        grid->thread_ids[2][thread] = thread / shape[0] / shape[1];
    }
}

static void lay_out_shared(EmuGrid *grid, const EmuLaunch *launch)
{
    grid->windows.count = 0;
    for (uint32_t i = 0; i < launch->kernel->module->window_count; i++)
        EMU_PUSH(grid->windows, launch->kernel->windows[i]);
    EmuWindow *dynamic = &grid->windows.items[EMU_DYNAMIC_WINDOW];
    dynamic->bytes = dynamic->variable ? launch->dynamic_shared_bytes : 0;
    grid->shared_bytes = dynamic->offset + launch->dynamic_shared_bytes;
}

EmuGrid *emu_grid_start(EmuDevice *device, const EmuLaunch *launch)
{
    EmuGrid *grid = free_grid(device->executor);
    grid->device = device;
    grid->launch = launch;
    grid->root = emu_context_root(&device->sites, launch->kernel);
    grid->block_count = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    grid->admitted_blocks = grid->slot_count = grid->waited_hours = 0;
    grid->block_weight = 1;
    grid->sought_workspace = grid->waits_read_time = false;
    grid->cluster_blocks = emu_cluster_blocks(launch);
    shape_blocks(grid, launch->block);
    lay_out_shared(grid, launch);
    if (launch->cooperative && !grid->workspace)
        grid->workspace =
            emu_allocation_for_variable(device, "grid.sync", WORKSPACE_BYTES, EMU_MEMORY_VARIABLE);
    emu_schedule_start(grid);

    device->counts.launches++;
    device->counts.cooperative_launches += launch->cooperative;
    device->counts.blocks += grid->block_count;
    EMU_PUBLISH(device, launch_begin, launch);
    return grid;
}

void emu_grid_end(EmuGrid *grid)
{
    EMU_PUBLISH(grid->device, launch_end, grid->launch);
    grid->launch = NULL;
}

static void start_warp(EmuGrid *grid, EmuBlock *block, uint32_t index)
{
    if (!block->warps[index])
        block->warps[index] = emu_zeroed(1, sizeof(EmuWarp));
    EmuWarp *warp = block->warps[index];
    warp->index = index;
    warp->lanes = warp->live = grid->warp_lanes[index];
    warp->tracers = block->resident.tracers;
    memset(&warp->watch, 0, offsetof(EmuLoopWatch, watched_context));
    warp->watch.patience = EMU_LAPS_BETWEEN_LOOKS;
    warp->split_count = 1;
    warp->splits[0] = (EmuSplit){.lanes = warp->lanes};
    emu_enter(block, warp, warp->splits, grid->root);
}

static EmuBlock *free_slot(EmuGrid *grid)
{
    uint32_t slot = 0;
    while (slot < grid->slot_count &&
           (grid->slots.items[slot]->live_warps || grid->slots.items[slot]->cluster))
        slot++;
    grid->slot_count += slot == grid->slot_count;
    if (slot == grid->slots.count) {
        EMU_PUSH(grid->slots, emu_zeroed(1, sizeof(EmuBlock)));
        grid->slots.items[slot]->grid = grid;
        grid->slots.items[slot]->slot = slot;
    }
    return grid->slots.items[slot];
}

static void fill_shared(EmuBlock *block, uint32_t bytes)
{
    if (bytes > block->shared_capacity) {
        block->shared = emu_resized_aligned(block->shared, 0, bytes);
        block->shared_capacity = bytes;
    }
    if (bytes)
        memset(block->shared, (uint8_t)EMU_JUNK, bytes);
}

EmuBlock *emu_block_start(EmuGrid *grid)
{
    const uint32_t *size = grid->launch->grid;
    const uint64_t index = grid->admitted_blocks++;
    EmuBlock *block = free_slot(grid);
    block->resident.launch = grid->launch;
    block->resident.index = block->resident.ordinal = index;
    block->resident.weight = grid->block_weight;
    block->resident.tracers = grid->device->observers.tracing_all;
    block->resident.shared_bytes = grid->shared_bytes;
    block->resident.shared_muted = (EmuMuted){0};
    block->id[0] = index % size[0];
    block->id[1] = index / size[0] % size[1];
    block->id[2] = index / size[0] / size[1];
    if (grid->cluster_blocks > 1 || grid->launch->kernel->info.uses_cluster)
        emu_cluster_join(block);
    block->live_warps = emu_low_bits(UINT32_MAX, grid->warp_count);
    block->exited_threads = block->idle_barriers = block->spin_site = 0;
    emu_flights_drop(&block->flights);
    fill_shared(block, grid->shared_bytes);
    EMU_PUBLISH(grid->device, block_begin, &block->resident);
    for (uint32_t i = 0; i < grid->warp_count; i++)
        start_warp(grid, block, i);
    return block;
}
