#include "emu/device/memory.h"

#include <stdlib.h>
#include <string.h>

#include "emu/device/address_space.h"
#include "emu/device/junk.h"

// Kernels take memory from their heap in whole granules.
enum { HEAP_GRANULE_BYTES = 16 };

static size_t heap_cost(size_t bytes)
{
    return bytes ? (bytes - 1) / HEAP_GRANULE_BYTES * HEAP_GRANULE_BYTES + HEAP_GRANULE_BYTES
                 : HEAP_GRANULE_BYTES;
}

static size_t *account_of(EmuDevice *device, EmuMemoryKind kind)
{
    return kind == EMU_MEMORY_PINNED ? &device->memory.pinned_bytes : &device->memory.device_bytes;
}

// Gives the record its bytes, adds it to the live ones, and tells the observers.
static EmuMemory *admit(EmuDevice *device, EmuMemory *memory)
{
    EmuAllocation *allocation = &memory->allocation;
    if (allocation->starts_as_junk && emu_allocation_on_host(allocation))
        emu_host_fill(allocation->data, allocation->bytes);
    else if (!memory->registered)
        memset(allocation->data, allocation->starts_as_junk ? (uint8_t)EMU_JUNK : 0,
               allocation->bytes);

    EmuGlobalMemory *all = &device->memory;
    memory->older = all->newest;
    *(all->newest ? &all->newest->newer : &all->oldest) = memory;
    all->newest = memory;
    *account_of(device, allocation->kind) += allocation->bytes;
    all->held_bytes += allocation->bytes;
    if (all->held_bytes > device->counts.most_bytes_held)
        device->counts.most_bytes_held = all->held_bytes;
    EMU_PUBLISH(device, allocated, allocation);
    return memory;
}

// Makes an allocation after the pattern, or returns NULL if there is no room.
static EmuMemory *create(EmuDevice *device, const EmuMemory *pattern)
{
    const size_t used = *account_of(device, pattern->allocation.kind);
    const size_t capacity = device->spec->memory_bytes;
    if (used > capacity || pattern->allocation.bytes > capacity - used)
        return NULL;
    EmuMemory *memory = emu_arena_copy(&device->memory.records, pattern, sizeof *pattern);
    const bool placed = emu_memory_on_host(memory)
                            ? emu_address_place_on_host(&device->memory, &memory->allocation)
                            : emu_address_place_on_device(&device->memory, &memory->allocation);
    return placed ? admit(device, memory) : NULL;
}

EmuMemory *emu_memory_allocate(EmuDevice *device, size_t bytes, EmuMemoryKind kind,
                               const char *call, EmuHostSite *origin)
{
    const EmuAllocation allocation = {.bytes = bytes, .kind = kind, .starts_as_junk = true};
    return create(device, &(EmuMemory){allocation, .call = call, .origin = origin});
}

EmuMemory *emu_memory_register(EmuDevice *device, void *host, size_t bytes, EmuHostSite *origin)
{
    EmuMemory *memory = emu_arena_take(&device->memory.records, sizeof *memory);
    memory->allocation = (EmuAllocation){(uintptr_t)host, bytes, .kind = EMU_MEMORY_PINNED};
    memory->origin = origin;
    memory->registered = true;
    return emu_address_borrow(&device->memory, &memory->allocation) ? admit(device, memory) : NULL;
}

EmuAllocation *emu_allocation_for_variable(EmuDevice *device, const char *name, size_t bytes,
                                           EmuMemoryKind kind)
{
    char *plain = emu_plain_name(name);
    const char *variable = emu_arena_copy(&device->memory.records, plain, strlen(plain) + 1);
    free(plain);
    EmuMemory *memory =
        create(device, &(EmuMemory){{.bytes = bytes, .kind = kind}, .variable = variable});
    if (memory)
        return &memory->allocation;
    char message[EMU_MESSAGE_BYTES];
    snprintf(message, sizeof message, "the emulated device has no room for '%s' (%zu bytes)",
             variable, bytes);
    emu_finding_stop(device->findings,
                     &(EmuFinding){.kind = EMU_UNSUPPORTED,
                                   .severity = EMU_ERROR,
                                   .message = message,
                                   .fix = "Make the variable smaller, or run on a GPU."});
}

const char *emu_variable_with_host_address(const EmuDevice *device, uint64_t address)
{
    const EmuGlobalMemory *memory = &device->memory;
    return memory->name_host_address ? memory->name_host_address(memory->namer, address) : NULL;
}

EmuAllocation *emu_allocation_from_heap(EmuDevice *device, size_t bytes, EmuPlace place)
{
    if (bytes > device->spec->memory_bytes ||
        device->memory.heap_bytes + heap_cost(bytes) > device->memory.heap_limit)
        return NULL;
    const EmuAllocation allocation = {
        .bytes = bytes, .kind = EMU_MEMORY_DEVICE, .starts_as_junk = true, .from_heap = true};
    EmuMemory *memory = create(
        device, &(EmuMemory){allocation, .origin = emu_host_site_at(device->host_sites, place)});
    if (!memory)
        return NULL;
    device->memory.heap_bytes += heap_cost(bytes);
    return &memory->allocation;
}

void emu_allocation_return_to_heap(EmuDevice *device, EmuAllocation *allocation, EmuPlace place)
{
    EmuMemory *memory = (EmuMemory *)allocation;
    emu_memory_mark_freed(device, memory, emu_host_site_at(device->host_sites, place));
    emu_memory_release(device, memory);
}

void emu_memory_mark_freed(EmuDevice *device, EmuMemory *memory, EmuHostSite *site)
{
    device->memory.held_bytes -= memory->free_queued ? 0 : memory->allocation.bytes;
    memory->free_queued = true;
    memory->freed_at = site;
}

void emu_memory_release(EmuDevice *device, EmuMemory *memory)
{
    EmuGlobalMemory *all = &device->memory;
    EmuAllocation *allocation = &memory->allocation;
    EMU_PUBLISH(device, freeing, allocation);
    emu_address_release(all, allocation);
    allocation->freed = true;
    if (allocation->from_heap)
        all->heap_bytes -= heap_cost(allocation->bytes);
    *account_of(device, allocation->kind) -= allocation->bytes;
    all->held_bytes -= memory->free_queued ? 0 : allocation->bytes;
    *(memory->older ? &memory->older->newer : &all->oldest) = memory->newer;
    *(memory->newer ? &memory->newer->older : &all->newest) = memory->older;
}

void emu_memory_forget_all(EmuGlobalMemory *memory)
{
    emu_address_space_free(memory);
    emu_arena_free(&memory->records);
}

size_t emu_memory_free_bytes(const EmuDevice *device)
{
    return device->spec->memory_bytes - device->memory.device_bytes;
}

EmuPlace emu_allocation_freed_at(const EmuDevice *device EMU_UNUSED,
                                 const EmuAllocation *allocation)
{
    return emu_host_site_place(((const EmuMemory *)allocation)->freed_at);
}

bool emu_memory_name(const EmuDevice *device, const EmuMemory *memory, char *name, size_t capacity)
{
    if (memory->variable || memory->label)
        return snprintf(name, capacity, "%s", memory->label ? memory->label : memory->variable) > 0;
    if (!memory->call)
        return false;
    const EmuPlace origin = emu_host_site_place(memory->origin);
    // In C++, cudaMallocHost is an overload that calls cudaHostAlloc.
    return emu_source_output_variable(device->sources, origin, memory->call, name, capacity) ||
           emu_source_output_variable(device->sources, origin, "cudaMallocHost", name, capacity);
}

void emu_allocation_describe(const EmuDevice *device, const EmuAllocation *allocation, char *text,
                             size_t capacity)
{
    const EmuMemory *memory = (const EmuMemory *)allocation;
    char name[128], subject[sizeof name + 2] = "an allocation";
    if (emu_memory_name(device, memory, name, sizeof name))
        snprintf(subject, sizeof subject, "'%s'", name);
    const EmuPlace origin = emu_host_site_place(memory->origin);
    if (origin.file)
        snprintf(text, capacity, "%s (%zu bytes, allocated at %s:%d)", subject, allocation->bytes,
                 basename(origin.file), origin.line);
    else
        snprintf(text, capacity, "%s (%zu bytes)", subject, allocation->bytes);
}
