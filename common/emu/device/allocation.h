// Global memory: every piece that a kernel may address, and how an address finds its piece.
#ifndef EMU_ALLOCATION_H
#define EMU_ALLOCATION_H

#include "emu/base/pages.h"
#include "emu/device/observer.h"
#include "emu/emu.h"

typedef enum {
    EMU_MEMORY_DEVICE,   // cudaMalloc and its kin. Host code faults on `address`.
    EMU_MEMORY_VARIABLE, // A __device__ variable or a string literal.
    EMU_MEMORY_CONSTANT, // A __constant__ variable.
    EMU_MEMORY_PINNED,   // Host memory that kernels may address.
    EMU_MEMORY_MANAGED,  // Likewise.
} EmuMemoryKind;

typedef struct EmuAllocation {
    uint64_t address; // As the program sees it.
    size_t bytes;     // At most 2^32.
    uint8_t *data;    // Where the bytes really are; NULL once freed, unless a graph keeps them.
    EmuMemoryKind kind;
    bool freed;
    bool starts_as_junk; // See junk.h. Not so a module's variable, or memory that the program lent.
    bool from_heap;      // From malloc or new in a kernel.
    EmuMuted muted;
    void *shadows[EMU_MAX_OBSERVERS]; // Each observer's own, by id.
} EmuAllocation;

// Whether host code may dereference its address.
static inline bool emu_allocation_on_host(const EmuAllocation *allocation)
{
    return allocation->kind == EMU_MEMORY_PINNED || allocation->kind == EMU_MEMORY_MANAGED;
}

// Device addresses fall into slots of 2^EMU_SLOT_BITS bytes, one for each allocation.
#define EMU_FIRST_DEVICE_ADDRESS ((uint64_t)1 << 48)
enum { EMU_SLOT_BITS = 37 };

// Where the memory that host code shares comes from, if that code runs in another process.
typedef struct EmuHostMapper EmuHostMapper;
struct EmuHostMapper {
    // A range that is the same in both, of which host code may use all but a margin on each side.
    // NULL if there is no room.
    uint8_t *(*map)(EmuHostMapper *self, size_t bytes, size_t margin_bytes);
    // Host code may no longer use any of it; and the range may serve again.
    void (*close)(EmuHostMapper *self, uint8_t *begin, size_t bytes);
    void (*unmap)(EmuHostMapper *self, uint8_t *begin, size_t bytes);

    // Memory that is kept equal to the program's own at `address`, or NULL.
    uint8_t *(*mirror)(EmuHostMapper *self, uint64_t address, size_t bytes);
    void (*drop_mirror)(EmuHostMapper *self, uint8_t *mirror, size_t bytes);

    bool (*has_address)(EmuHostMapper *self, uint64_t address); // See emu_host_has_address.
};

typedef struct {
    // Where allocations are; see address_space.c.
    EMU_ARRAY(EmuAllocation *) slots;
    uint32_t next_reused_slot;
    EMU_ARRAY(struct EmuHostRange) host_ranges; // Sorted, and disjoint.
    uint8_t *retired[64]; // Freed host ranges that stay reserved, to catch late uses.
    size_t retired_count;
    EmuPagePool pages;
    EmuHostMapper *mapper; // NULL if host code runs in this process.

    // What they are; see memory.h. Pinned memory has an account of its own, of the device's size.
    EmuArena records;
    struct EmuMemory *oldest, *newest; // Of the live ones.
    size_t device_bytes, pinned_bytes, heap_bytes, heap_limit;
    size_t held_bytes; // Of all kinds, less those whose free is queued.

    // Whoever knows the host program's symbols answers emu_variable_with_host_address. May be NULL.
    const char *(*name_host_address)(void *namer, uint64_t address);
    void *namer;
} EmuGlobalMemory;

EmuAllocation *emu_allocation_find_on_host(const EmuGlobalMemory *memory, uint64_t address);

// The allocation that a pointer came from, live or freed, even if the pointer has strayed far
// outside it; NULL for a host or wild pointer. Fast enough for every warp access.
static inline EmuAllocation *emu_allocation_find(const EmuGlobalMemory *memory, uint64_t address)
{
    const uint64_t slot = (address - EMU_FIRST_DEVICE_ADDRESS) >> EMU_SLOT_BITS;
    return slot < memory->slots.count ? memory->slots.items[slot]
                                      : emu_allocation_find_on_host(memory, address);
}

// Whether the host program has any memory at this address. Slow.
bool emu_host_has_address(const EmuGlobalMemory *memory, uint64_t address);

// Storage for a module's variable, zeroed. `name` is mangled.
EmuAllocation *emu_allocation_for_variable(EmuDevice *device, const char *name, size_t bytes,
                                           EmuMemoryKind kind);

// The __device__ or __constant__ variable that host code means by this address, or NULL. Slow.
const char *emu_variable_with_host_address(const EmuDevice *device, uint64_t address);

// Memory that kernels get from malloc or new, at a line of theirs. NULL if the heap is full.
EmuAllocation *emu_allocation_from_heap(EmuDevice *device, size_t bytes, EmuPlace place);
void emu_allocation_return_to_heap(EmuDevice *device, EmuAllocation *allocation, EmuPlace place);

// Words for a finding, such as "'d_flag' (4000 bytes, allocated at scan.cu:21)". Slow.
void emu_allocation_describe(const EmuDevice *device, const EmuAllocation *allocation, char *text,
                             size_t capacity);

// The host line that freed it. Slow the first time.
EmuPlace emu_allocation_freed_at(const EmuDevice *device, const EmuAllocation *allocation);

#endif
