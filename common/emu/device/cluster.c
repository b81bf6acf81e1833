// The blocks of a cluster, their barrier, and the addresses by which they reach each other.
#include "emu/device/diagnostic.h"
#include "emu/device/region.h"

static void place_block(EmuBlock *block, uint64_t number, uint32_t rank)
{
    const EmuLaunch *launch = block->grid->launch;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t size = emu_cluster_size(launch, axis), count = launch->grid[axis] / size;
        block->id[axis] = number % count * size + rank % size;
        number /= count;
        rank /= size;
    }
    block->resident.index =
        ((uint64_t)block->id[2] * launch->grid[1] + block->id[1]) * launch->grid[0] + block->id[0];
}

void emu_cluster_join(EmuBlock *block)
{
    const uint64_t ordinal = block->resident.ordinal;
    EmuGrid *grid = block->grid;
    const uint32_t rank = ordinal % grid->cluster_blocks;
    place_block(block, ordinal / grid->cluster_blocks, rank);
    block->membership = (EmuMembership){0};
    if (!rank)
        grid->latest_cluster = &block->membership.own;
    EmuCluster *cluster = block->cluster = grid->latest_cluster;
    cluster->blocks[rank] = block;
    cluster->live_threads += grid->block_threads;
    block->resident.rank = rank;
    block->resident.leader = &cluster->blocks[0]->resident;
}

// --- The barrier ---------------------------------------------------------------------------------

// Those that wait stay at their instruction, and pass it when they run again.
static void wake_block(EmuBlock *block)
{
    EMU_EACH_BIT(index, block->live_warps)
    {
        EmuWarp *warp = block->warps[index];
        for (EmuSplit *split = warp->splits; split < warp->splits + warp->split_count; split++)
            if (emu_split_waits_for_cluster(split))
                split->state = EMU_READY;
    }
    memset(block->membership.arrived, 0, sizeof block->membership.arrived);
}

static void open_if_complete(EmuGrid *grid, EmuCluster *cluster)
{
    if (!cluster->arrived_threads || cluster->arrived_threads < cluster->live_threads)
        return;
    cluster->arrived_threads = 0;
    grid->device->epoch++; // Or a block that only keeps the others company would seem to hang.
    EMU_PUBLISH(grid->device, cluster_barrier, &(EmuGroup){.block = &cluster->blocks[0]->resident},
                EMU_CLUSTER_OPENS);
    for (uint32_t rank = 0; rank < grid->cluster_blocks; rank++)
        wake_block(cluster->blocks[rank]);
}

void emu_cluster_leave(EmuBlock *block, EmuWarp *warp, uint32_t lanes)
{
    EmuCluster *cluster = block->cluster;
    cluster->live_threads -= __builtin_popcount(lanes);
    cluster->arrived_threads -= __builtin_popcount(lanes & block->membership.arrived[warp->index]);
    EMU_PUBLISH(block->grid->device, cluster_barrier,
                &(EmuGroup){&block->resident, 0, warp->index, lanes}, EMU_CLUSTER_EXITS);
    open_if_complete(block->grid, cluster);
}

static void refuse_out_of_turn(const EmuStep *step, const EmuInstruction *instruction,
                               uint32_t lanes, const char *deed)
{
    if (lanes)
        emu_stop(step, emu_site_of(step, instruction), lanes,
                 (EmuDiagnostic){EMU_BARRIER,
                                 .fix = "Have every thread of the cluster arrive and then wait, in "
                                        "turn, as cluster.sync() does."},
                 "%s", deed);
}

void emu_op_cluster_arrive(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EmuMembership *membership = &step->block->membership;
    const uint32_t warp = step->warp->index;
    refuse_out_of_turn(step, instruction, lanes & membership->owing[warp],
                       "arrives at the cluster's barrier again, with no wait in between");
    membership->arrived[warp] |= lanes;
    membership->owing[warp] |= lanes;
    step->block->cluster->arrived_threads += __builtin_popcount(lanes);
    step->split->pc++;
    emu_watch_forget(step->warp);
    const EmuGroup group = emu_group(step, instruction, lanes);
    EMU_PUBLISH(step->device, cluster_barrier, &group,
                instruction->order == EMU_RELAXED ? EMU_CLUSTER_ARRIVES : EMU_CLUSTER_RELEASES);
    open_if_complete(step->grid, step->block->cluster);
}

void emu_op_cluster_wait(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EmuMembership *membership = &step->block->membership;
    const uint32_t warp = step->warp->index, early = lanes & membership->arrived[warp];
    refuse_out_of_turn(step, instruction, lanes & ~membership->owing[warp],
                       "waits at the cluster's barrier without having arrived at it");
    if (early) {
        EmuSplit *waiting =
            early == lanes ? step->split : emu_split_off(step->warp, step->split, early);
        waiting->state = EMU_AT_BARRIER;
        waiting->barrier = EMU_CLUSTER_BARRIER;
        return;
    }
    membership->owing[warp] &= ~lanes;
    step->split->pc++;
    emu_watch_forget(step->warp);
    const EmuGroup group = emu_group(step, instruction, lanes);
    EMU_PUBLISH(step->device, cluster_barrier, &group, EMU_CLUSTER_PASSES);
}

// --- Addresses -----------------------------------------------------------------------------------
//
// After a block's own windows (ir/addresses.h) comes a set like them for each rank, and then one
// for all the ranks that the cluster lacks. A block knows its own memory only by the first set.

static uint32_t set_bytes(const EmuStep *step)
{
    return step->grid->windows.count << EMU_WINDOW_BITS;
}

uint32_t emu_cluster_rank_at(const EmuStep *step, uint32_t address)
{
    const uint32_t set = (address >> EMU_WINDOW_BITS) / step->grid->windows.count;
    return set ? set - 1 : step->block->resident.rank;
}

uint32_t emu_cluster_address(const EmuStep *step, const EmuInstruction *instruction,
                             uint32_t address, uint32_t rank)
{
    const uint32_t blocks = step->grid->cluster_blocks;
    if ((blocks + 2) * step->grid->windows.count > EMU_WINDOW_COUNT)
        emu_stop(step, emu_site_of(step, instruction), step->split->lanes,
                 (EmuDiagnostic){EMU_UNSUPPORTED, .fix = EMU_UNSUPPORTED_FIX},
                 "reaches another block's memory, in a file with too many __shared__ variables");
    const uint32_t set =
        rank == step->block->resident.rank ? 0 : 1 + (rank < blocks ? rank : blocks);
    return address % set_bytes(step) + set * set_bytes(step);
}

EmuRegion emu_neighbour_region(const EmuStep *step, uint32_t address)
{
    const uint32_t rank = emu_cluster_rank_at(step, address), own = address % set_bytes(step);
    if (rank > step->grid->cluster_blocks)
        return emu_shared_region(step, address);
    EmuRegion region = emu_shared_region(step, own);
    region.address += address - own;
    if (rank == step->grid->cluster_blocks) {
        region.bytes = 0;
        region.is_beyond_cluster = true;
    } else if (rank != step->block->resident.rank) {
        region.neighbour = &step->block->cluster->blocks[rank]->resident;
        region.memory = step->block->cluster->blocks[rank]->shared;
    }
    return region;
}
