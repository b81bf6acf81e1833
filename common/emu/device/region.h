// The variable or allocation that a generic address came from. An access is valid only inside it.
#ifndef EMU_REGION_H
#define EMU_REGION_H

#include "emu/device/executor.h"
#include "emu/ir/addresses.h"

struct EmuRegion {
    PtxSpace space;   // PTX_GENERIC if the address came from none.
    uint64_t address; // Of its first byte.
    uint64_t bytes;   // 0 if it may not be used at all.
    uint8_t *memory;  // The allocation's, the block's or the warp's bytes.
    uint32_t start;   // Where it starts in `memory`, or in each lane's stack.
    EmuAllocation *allocation;
    const PtxVariable *variable; // If shared.
    EmuResident *neighbour;      // If it is another block's.
    bool is_beyond_cluster;      // It would be, if the cluster had that rank.
};

// The generic address at which one lane makes an access.
static inline uint64_t emu_lane_address(const EmuStep *step, const EmuInstruction *access,
                                        uint32_t lane)
{
    const void *bases = emu_row(step, access->sources[0]);
    return access->sources[0].width == EMU_BANK_WIDE
               ? ((const uint64_t *)bases)[lane] + access->immediate
               : EMU_SHARED_BASE + (uint32_t)(((const uint32_t *)bases)[lane] + access->immediate);
}

static inline EmuRegion emu_shared_region(const EmuStep *step, uint32_t address)
{
    const uint32_t number = address >> EMU_WINDOW_BITS;
    const EmuWindow *window =
        &step->grid->windows.items[number < step->grid->windows.count ? number : 0];
    return (EmuRegion){
        .space = PTX_SHARED,
        .address = EMU_SHARED_BASE + emu_window_start(number) + window->skew,
        .bytes = window->bytes,
        .memory = step->block->shared,
        .start = window->offset,
        .variable = window->variable,
    };
}

// cluster.c. The rank whose memory a shared address lies in; and the address of the same place in
// another rank's, which mapa gives.
uint32_t emu_cluster_rank_at(const EmuStep *step, uint32_t address);
uint32_t emu_cluster_address(const EmuStep *step, const EmuInstruction *instruction,
                             uint32_t address, uint32_t rank);

// For an address past the windows of a block that is in a cluster.
EmuRegion emu_neighbour_region(const EmuStep *step, uint32_t address);

// The block whose memory a shared region is.
static inline EmuBlock *emu_region_owner(const EmuStep *step, const EmuRegion *region)
{
    return region->neighbour ? (EmuBlock *)region->neighbour : step->block;
}

// An object in a frame that has returned has no bytes.
static inline EmuRegion emu_local_region(const EmuStep *step, uint64_t address)
{
    const uint64_t start = address >> EMU_LOCAL_START_SHIFT & EMU_MAX_LOCAL_BYTES;
    const uint64_t end = address >> EMU_LOCAL_END_SHIFT & EMU_MAX_LOCAL_BYTES;
    return (EmuRegion){
        .space = PTX_LOCAL,
        .address = emu_local_address(start, end),
        .bytes = start < end && end <= step->context->local_top ? end - start : 0,
        .memory = step->warp->local,
        .start = start,
    };
}

static inline EmuRegion emu_allocation_region(EmuAllocation *allocation)
{
    if (!allocation)
        return (EmuRegion){.space = PTX_GENERIC};
    return (EmuRegion){
        .space = allocation->kind == EMU_MEMORY_CONSTANT ? PTX_CONST : PTX_GLOBAL,
        .address = allocation->address,
        .bytes = allocation->freed ? 0 : allocation->bytes,
        .memory = allocation->data,
        .allocation = allocation,
    };
}

static inline EmuRegion emu_region_of(const EmuStep *step, uint64_t address)
{
    if (emu_address_near(address, EMU_SHARED_BASE))
        return (uint32_t)address >> EMU_WINDOW_BITS >= step->grid->windows.count &&
                       step->block->cluster
                   ? emu_neighbour_region(step, address)
                   : emu_shared_region(step, address);
    if (address >> 60 == EMU_LOCAL_TAG)
        return emu_local_region(step, address);
    if (!emu_address_near(address, EMU_PARAMETER_BASE))
        return emu_allocation_region(emu_allocation_find(&step->device->memory, address));
    return (EmuRegion){
        .space = PTX_PARAM,
        .address = EMU_PARAMETER_BASE,
        .bytes = step->context->kernel->info.parameter_bytes,
        .memory = (uint8_t *)step->grid->launch->parameters,
    };
}

static inline bool emu_region_holds(const EmuRegion *region, uint64_t address, uint32_t bytes)
{
    return region->bytes >= bytes && address - region->address <= region->bytes - bytes;
}

// Where in `memory` an address inside the region lies.
static inline uint32_t emu_region_offset(const EmuRegion *region, uint64_t address, uint32_t lane)
{
    const uint32_t offset = address - region->address + region->start;
    return region->space == PTX_LOCAL ? emu_local_offset(offset, lane) : offset;
}

static inline bool emu_region_read_only(const EmuRegion *region)
{
    return region->space == PTX_CONST || region->space == PTX_PARAM;
}

// Writes "[3][4]" for a byte of a shared array with several dimensions that a site touches, and
// returns whether it could. Slow.
bool emu_describe_indices(const EmuDevice *device, EmuSite site, const PtxVariable *variable,
                          uint64_t offset, char *text, size_t capacity);

// Words for a finding, such as "shared 'tile' (4096 bytes)". Slow.
void emu_describe_region(const EmuDevice *device, const EmuRegion *region, char *text,
                         size_t capacity);

#endif
