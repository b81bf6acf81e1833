// The owner's side of allocation.h: making, freeing and listing global memory.
//
// A record outlives its bytes, and lasts as long as the device, so that a finding about a stale
// pointer can still say what it pointed to and where that was freed.
#ifndef EMU_MEMORY_H
#define EMU_MEMORY_H

#include "emu/device/device.h"
#include "emu/device/stream_clock.h"

typedef struct EmuMemory {
    EmuAllocation allocation;       // First, so that either pointer converts to the other.
    const char *call;               // The runtime call that made it, if one did.
    const char *variable;           // The name of a module's variable.
    const char *label;              // From emu_name_allocation.
    EmuHostSite *origin, *freed_at; // `freed_at` is set as soon as a free is queued.
    bool registered;                // The program's own memory, lent by cudaHostRegister.
    bool free_queued;
    EmuStreamClock usable_from;      // For memory that is allocated in a stream's order.
    struct EmuMemory *older, *newer; // Among the live ones.
} EmuMemory;

static inline EmuMemory *emu_memory_find(const EmuDevice *device, const void *pointer)
{
    return (EmuMemory *)emu_allocation_find(&device->memory, (uintptr_t)pointer);
}

static inline bool emu_memory_on_host(const EmuMemory *memory)
{
    return emu_allocation_on_host(&memory->allocation);
}

// Memory full of junk, or NULL if there is no room. `call` must outlive the device.
EmuMemory *emu_memory_allocate(EmuDevice *device, size_t bytes, EmuMemoryKind kind,
                               const char *call, EmuHostSite *origin);

// Lets kernels address the program's own memory. NULL if there is no room.
EmuMemory *emu_memory_register(EmuDevice *device, void *host, size_t bytes, EmuHostSite *origin);

// The program has let go of it, though queued work may still use it.
void emu_memory_mark_freed(EmuDevice *device, EmuMemory *memory, EmuHostSite *site);

// Takes the bytes away, once nothing queued should use them.
void emu_memory_release(EmuDevice *device, EmuMemory *memory);

// Drops the records too, once all have been released.
void emu_memory_forget_all(EmuGlobalMemory *memory);

size_t emu_memory_free_bytes(const EmuDevice *device);

// The program's name for it, if its source line gives one.
bool emu_memory_name(const EmuDevice *device, const EmuMemory *memory, char *name, size_t capacity);

#endif
