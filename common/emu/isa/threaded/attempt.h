// A plain load or store on its way through one of memory.c's handlers: its region, who listens, and
// what they are told.
#ifndef EMU_THREADED_ATTEMPT_H
#define EMU_THREADED_ATTEMPT_H

#include "emu/isa/threaded/vectors.h"

enum { SHORT = 2, WORD = 4 };

// `is_wide` and `kind` are constants once inlined.
typedef struct {
    EmuOp *op;
    EmuStep *step;
    uint8_t *words;
    const uint8_t *bases; // The row of addresses.
    bool is_wide;
    EmuAccessKind kind;
    EmuRegion region;
} Attempt;

#define ATTEMPT(is_wide, kind)                                                                     \
    (Attempt)                                                                                      \
    {                                                                                              \
        op, step, words, ((is_wide) ? wides : words) + op->rows[EMU_ADDRESS], is_wide, kind,       \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

EMU_INLINE uint64_t address_in(const Attempt *attempt, uint32_t lane)
{
    if (attempt->is_wide)
        return ((const uint64_t *)attempt->bases)[lane] + attempt->op->immediate;
    return EMU_SHARED_BASE +
           (uint32_t)(((const uint32_t *)attempt->bases)[lane] + attempt->op->immediate);
}

// Finds the region if it is shared, or global and not the host's too, and allows the access.
EMU_INLINE bool find_region(Attempt *attempt, uint64_t address)
{
    const EmuStep *step = attempt->step;
    if (!attempt->is_wide || emu_address_near(address, EMU_SHARED_BASE)) {
        attempt->region = emu_shared_region(step, address);
        return true;
    }
    const EmuGlobalMemory *memory = &step->device->memory;
    const uint64_t slot = (address - EMU_FIRST_DEVICE_ADDRESS) >> EMU_SLOT_BITS;
    EmuAllocation *allocation = slot < memory->slots.count ? memory->slots.items[slot]
                                : address < EMU_FIRST_DEVICE_ADDRESS
                                    ? emu_allocation_find_on_host(memory, address)
                                    : NULL;
    if (!allocation)
        return false;
    attempt->region = emu_allocation_region(allocation);
    return attempt->kind == EMU_LOAD || attempt->region.space == PTX_GLOBAL;
}

EMU_INLINE EmuRegion memory_of(const EmuStep *step, EmuAllocation *allocation)
{
    return allocation ? emu_allocation_region(allocation)
                      : (EmuRegion){.space = PTX_SHARED, .memory = step->block->shared};
}

EMU_INLINE EmuObserverSet audience_of(const Attempt *attempt)
{
    const EmuStep *step = attempt->step;
    const EmuMuted *muted = attempt->region.allocation ? &attempt->region.allocation->muted
                                                       : &step->block->resident.shared_muted;
    return EMU_LISTENERS(step->device, access) &
           ~(attempt->kind == EMU_LOAD ? muted->loads : muted->stores);
}

// Fills in all but the pattern, as emu_access_begin would, but from what the op has at hand.
EMU_INLINE void describe(const Attempt *attempt, uint32_t lanes, uint32_t elements,
                         const uint32_t *offsets, EmuAccess *access)
{
    const EmuStep *step = attempt->step;
    access->group = (EmuGroup){&step->block->resident, emu_site_at(step->context, attempt->op->pc),
                               step->warp->index, lanes};
    access->kind = attempt->kind;
    access->order = EMU_PLAIN;
    access->scope = EMU_SCOPE_DEVICE;
    access->bytes = elements * WORD;
    access->element_bytes = WORD;
    access->role = EMU_ORDINARY;
    access->compares = access->updates = access->may_be_data = access->continued = false;
    access->backwards = false;
    access->offsets = offsets;
    access->allocation = attempt->region.allocation;
    access->neighbour = NULL;
    access->memory = attempt->region.memory;
    for (uint32_t i = 0; attempt->kind == EMU_STORE && i < elements; i++)
        access->values[i] = attempt->words + attempt->op->rows[i];
    access->step = step;
    access->instruction = instruction_of(step, attempt->op);
}

EMU_INLINE void count(const Attempt *attempt, uint32_t bytes)
{
    if (attempt->region.space == PTX_GLOBAL)
        emu_count_traffic(&attempt->step->device->counts, attempt->region.allocation, attempt->kind,
                          bytes);
}

#endif
