// Values that come from the launch rather than from other registers.
#include "emu/device/executor.h"
#include "emu/ir/addresses.h"
#include "emu/isa/ops.h"

#define NANOSECONDS_PER_HOUR UINT64_C(3600000000000)

// These follow the four in ops.h.
enum {
    LANE_ID = EMU_GRID_SIZE + 3,
    LANES_EQUAL,
    LANES_BELOW,
    LANES_UP_TO,
    LANES_ABOVE,
    LANES_FROM,
    WARP_SIZE,
    WARP_ID,
    WARPS_PER_SM,
    SM_ID,
    SM_COUNT,
    GRID_ID,
    CLOCK,
    LONG_CLOCK,
    TIMER,
    WORKSPACE_HIGH,
    WORKSPACE_LOW,
    DYNAMIC_SHARED_BYTES,
    TOTAL_SHARED_BYTES,
    CLUSTER_RANK,
    CLUSTER_BLOCKS,
    IS_EXPLICIT_CLUSTER,
    CLUSTER_ID, // These have three axes each.
    CLUSTER_COUNT = CLUSTER_ID + 3,
    ID_IN_CLUSTER = CLUSTER_COUNT + 3,
    CLUSTER_SIZE = ID_IN_CLUSTER + 3,
    SPECIAL_COUNT = CLUSTER_SIZE + 3,
};

int emu_special_named(const char *name)
{
    static const char *const names[SPECIAL_COUNT] = {
        "%tid.x",
        "%tid.y",
        "%tid.z",
        "%ctaid.x",
        "%ctaid.y",
        "%ctaid.z",
        "%ntid.x",
        "%ntid.y",
        "%ntid.z",
        "%nctaid.x",
        "%nctaid.y",
        "%nctaid.z",
        "%laneid",
        "%lanemask_eq",
        "%lanemask_lt",
        "%lanemask_le",
        "%lanemask_gt",
        "%lanemask_ge",
        "WARP_SZ",
        "%warpid",
        "%nwarpid",
        "%smid",
        "%nsmid",
        "%gridid",
        "%clock",
        "%clock64",
        "%globaltimer",
        "%envreg1",
        "%envreg2",
        "%dynamic_smem_size",
        "%total_smem_size",
        "%cluster_ctarank",
        "%cluster_nctarank",
        "%is_explicit_cluster",
        "%clusterid.x",
        "%clusterid.y",
        "%clusterid.z",
        "%nclusterid.x",
        "%nclusterid.y",
        "%nclusterid.z",
        "%cluster_ctaid.x",
        "%cluster_ctaid.y",
        "%cluster_ctaid.z",
        "%cluster_nctaid.x",
        "%cluster_nctaid.y",
        "%cluster_nctaid.z",
    };
    for (int special = 0; special < SPECIAL_COUNT; special++)
        if (strcmp(name, names[special]) == 0)
            return special;
    return -1;
}

static uint32_t lane_special(uint32_t special, uint32_t lane)
{
    const uint32_t own = 1u << lane, below = own - 1;
    switch (special) {
    case LANES_EQUAL: return own;
    case LANES_BELOW: return below;
    case LANES_UP_TO: return below | own;
    case LANES_ABOVE: return ~(below | own);
    case LANES_FROM: return ~below;
    default: return lane;
    }
}

// Time is counted in instructions, so that it is the same on every grid.
static uint64_t read_clock(const EmuStep *step)
{
    enum { TICKS_PER_READING = 64 };
    emu_watch_forget(step->warp);
    step->grid->clock_readings++;
    return step->device->counts.warp_instructions + TICKS_PER_READING * step->grid->clock_readings;
}

static uint32_t cluster_special(const EmuStep *step, uint32_t special)
{
    const EmuLaunch *launch = step->grid->launch;
    const int axis = (int)(special - CLUSTER_ID) % 3;
    const uint32_t size = emu_cluster_size(launch, axis);
    switch (special - axis) {
    case CLUSTER_ID: return step->block->id[axis] / size;
    case CLUSTER_COUNT: return launch->grid[axis] / size;
    case ID_IN_CLUSTER: return step->block->id[axis] % size;
    default: return size;
    }
}

static uint64_t warp_special(const EmuStep *step, uint32_t special)
{
    const EmuLaunch *launch = step->grid->launch;
    const uint64_t workspace = launch->cooperative ? step->grid->workspace->address : 0;
    if (special < EMU_BLOCK_SIZE)
        return step->block->id[special - EMU_BLOCK_ID];
    if (special < EMU_GRID_SIZE)
        return launch->block[special - EMU_BLOCK_SIZE];
    if (special < LANE_ID)
        return launch->grid[special - EMU_GRID_SIZE];
    if (special >= CLUSTER_ID)
        return cluster_special(step, special);
    switch (special) {
    case CLUSTER_RANK: return step->block->resident.rank;
    case CLUSTER_BLOCKS: return step->grid->cluster_blocks;
    case IS_EXPLICIT_CLUSTER: return launch->cluster[0] != 0;
    case WARP_SIZE: return EMU_WARP_SIZE;
    case WARP_ID: return step->warp->index;
    case WARPS_PER_SM: return step->device->spec->sm_threads / EMU_WARP_SIZE;
    case SM_ID: return step->block->slot % step->device->spec->sm_count;
    case SM_COUNT: return step->device->spec->sm_count;
    case GRID_ID: return launch->operation;
    case WORKSPACE_HIGH: step->grid->sought_workspace = true; return workspace >> 32;
    case WORKSPACE_LOW: return (uint32_t)workspace;
    case DYNAMIC_SHARED_BYTES: return launch->dynamic_shared_bytes;
    case TOTAL_SHARED_BYTES: return step->grid->shared_bytes;
    default: return read_clock(step);
    }
}

static void fill_target(const EmuStep *step, const EmuInstruction *instruction, uint64_t value,
                        uint32_t lanes)
{
    emu_fill(step, instruction->targets[0], value, lanes);
}

void emu_op_special(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const uint32_t special = instruction->immediate;
    const EmuOperand target = instruction->targets[0];
    if (special < EMU_BLOCK_ID) {
        const uint32_t *ids = &step->grid->thread_ids[special][EMU_WARP_SIZE * step->warp->index];
        if (target.width == EMU_BANK_WORD)
            emu_row_blend(emu_row(step, target), ids, EMU_BANK_WORD, lanes);
        else
            EMU_EACH_BIT(lane, lanes)
        emu_lane_set(emu_row(step, target), target.width, lane, ids[lane]);
    } else if (special == LANE_ID && target.width == EMU_BANK_WORD) {
        EmuRow numbers;
        for (uint32_t lane = 0; lane < EMU_WARP_SIZE; lane++)
            numbers.words[lane] = lane;
        emu_write(step, target, &numbers, lanes);
    } else if (special >= LANE_ID && special <= LANES_FROM) {
        EMU_EACH_BIT(lane, lanes)
        emu_lane_set(emu_row(step, target), target.width, lane, lane_special(special, lane));
    } else if (special == TIMER &&
               emu_site_in_library_wait(&step->device->sites, emu_site_of(step, instruction))) {
        step->grid->waits_read_time = true;
        fill_target(step, instruction, step->grid->waited_hours * NANOSECONDS_PER_HOUR, lanes);
    } else {
        fill_target(step, instruction, warp_special(step, special), lanes);
    }
}

void emu_op_kernel_parameter(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    uint64_t value = 0;
    memcpy(&value, step->grid->launch->parameters + instruction->immediate,
           instruction->type.bits / 8);
    if (instruction->type.kind == PTX_SIGNED)
        value = emu_sign_extend(value, instruction->type.bits);
    fill_target(step, instruction, value, lanes);
}

void emu_op_local_address(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const uint32_t base = step->context->local_base;
    const uint64_t shift = emu_local_address(base, base) - emu_local_address(0, 0);
    fill_target(step, instruction, instruction->immediate + shift, lanes);
}

void emu_op_active_mask(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    fill_target(step, instruction, lanes, lanes);
}

void emu_op_is_constant(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EMU_EACH_BIT(lane, lanes)
    {
        const EmuAllocation *allocation = emu_allocation_find(
            &step->device->memory, emu_read(step, instruction->sources[0], lane));
        fill_target(step, instruction, allocation && allocation->kind == EMU_MEMORY_CONSTANT,
                    1u << lane);
    }
}

void emu_op_nothing(EmuStep *step EMU_UNUSED, const EmuInstruction *instruction EMU_UNUSED,
                    uint32_t lanes EMU_UNUSED)
{
}
