#include "harness/client/buffers.h"

#include "cuda_check.h"
#include "harness/kit/parallel.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void fill(const LabSlot *slot, void *memory, int byte, size_t bytes)
{
    if (slot->memory == LAB_ON_DEVICE)
        CUDA_CHECK(cudaMemset(memory, byte, bytes));
    else
        memset(memory, byte, bytes);
}

static void copy(const LabSlot *slot, void *to, const void *from, size_t bytes,
                 enum cudaMemcpyKind kind)
{
    if (bytes > 0 && slot->memory == LAB_ON_DEVICE)
        CUDA_CHECK(cudaMemcpy(to, from, bytes, kind));
    else if (bytes > 0)
        memcpy(to, from, bytes);
}

static void *allocate(const LabSlot *slot)
{
    const size_t bytes = slot->room_bytes + (slot->guarded ? LAB_GUARD_BYTES : 0);
    void *memory = NULL;
    if (slot->memory == LAB_ON_DEVICE)
        CUDA_CHECK(cudaMalloc(&memory, bytes));
    else if (slot->memory == LAB_PINNED)
        CUDA_CHECK(cudaMallocHost(&memory, bytes));
    else if (!(memory = malloc(bytes))) // Not lab_alloc: copies are timed over ordinary pages.
        lab_die("the host has no memory left for %zu bytes", bytes);
    if (slot->memory == LAB_ON_DEVICE || slot->memory == LAB_PINNED)
        emu_name_allocation(memory, slot->label);
    if (slot->guarded)
        fill(slot, (char *)memory + slot->room_bytes, LAB_GUARD_BYTE, LAB_GUARD_BYTES);
    return memory;
}

static void map_part(size_t begin, size_t end, void *memory)
{
    for (size_t at = begin; at < end; at += LAB_PAGE_BYTES)
        ((volatile char *)memory)[at] = 0;
}

// A copy from the device would map new pages one by one, on one core.
static void map_slots(LabArena *arena)
{
    static size_t mapped;
    const size_t first = arena->order.slots[0].offset, from = first > mapped ? first : mapped;
    if (arena->order.slot_count == 0 || from >= arena->order.arena_bytes)
        return;
    mapped = arena->order.arena_bytes;
    lab_map_ahead((char *)arena + from, mapped - from);
    lab_parallel(mapped - from, (size_t)4 << 20, map_part, (char *)arena + from);
}

const char *lab_buffers_shortage(const LabOrder *order, size_t device_free)
{
    size_t device_bytes = 0, host_bytes = order->host_bytes;
    for (int i = 0; i < order->slot_count; i++)
        device_bytes += order->slots[i].memory == LAB_BY_VALUE ? 0 : order->slots[i].room_bytes;
    size_t host_total = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (order->arena_bytes > LAB_ARENA_BYTES && host_total > LAB_ARENA_BYTES)
        host_total = LAB_ARENA_BYTES;
    if (emu_active()) // The device's memory and the checks' records of it.
        host_bytes += (order->emulation.prediction.wanted ? 2 : 8) * device_bytes;

    const bool device_is_short = device_bytes > device_free;
    if (!device_is_short && host_bytes <= host_total)
        return NULL;
    return lab_format("this size needs %zu MiB of %s memory, and there are %zu MiB; choose a "
                      "smaller one",
                      (device_is_short ? device_bytes : host_bytes) >> 20,
                      device_is_short ? "device" : "host",
                      (device_is_short ? device_free : host_total) >> 20);
}

void lab_buffers_allocate(LabArena *arena, void **buffers)
{
    if (!emu_active())
        map_slots(arena);
    for (int i = 0; i < arena->order.slot_count; i++) {
        const LabSlot *slot = &arena->order.slots[i];
        buffers[i] = slot->room_bytes ? allocate(slot) : NULL;
        arena->result.addresses[i] = (uintptr_t)buffers[i];
    }
}

// What is written last is what the call finds in the card's cache, so the order is part of a time.
typedef enum { POISON_FROM_HOST, INPUT, WITHIN_DEVICE, PHASES } Phase;

static Phase phase_of(const LabSlot *slot)
{
    return lab_role_has_input(slot->role) ? INPUT
           : lab_slot_is_uploaded(slot)   ? POISON_FROM_HOST
                                          : WITHIN_DEVICE;
}

static void load(LabArena *arena, const LabSlot *slot, void *memory, void *const *buffers)
{
    if (lab_slot_is_uploaded(slot))
        copy(slot, memory, (char *)arena + slot->offset, slot->room_bytes, cudaMemcpyHostToDevice);
    else if (slot->copy_of >= 0)
        copy(slot, memory, buffers[slot->copy_of], slot->room_bytes, cudaMemcpyDeviceToDevice);
    else
        fill(slot, memory, slot->type == LAB_WORD ? LAB_POISON_WORD_BYTE : LAB_POISON_BYTE,
             slot->room_bytes);
}

void lab_buffers_load(LabArena *arena, void *const *buffers)
{
    const LabOrder *order = &arena->order;
    for (Phase phase = 0; phase < PHASES; phase++)
        for (int i = 0; i < order->slot_count; i++)
            if (order->chosen >> i & 1 && buffers[i] && phase_of(&order->slots[i]) == phase)
                load(arena, &order->slots[i], buffers[i], buffers);
    CUDA_CHECK(cudaDeviceSynchronize());
}

void lab_buffers_fetch(LabArena *arena, void *const *buffers)
{
    for (int i = 0; i < arena->order.slot_count; i++) {
        const LabSlot *slot = &arena->order.slots[i];
        if (!(arena->order.chosen >> i & 1))
            continue;
        const size_t cell = lab_type_bytes(slot->type);
        size_t bytes = lab_role_is_read_back(slot->role) ? slot->bytes : 0;
        if (slot->counted_by >= 0) // The rest may hold scratch that was never set.
            bytes = cell * lab_counted(*(const int *)buffers[slot->counted_by], bytes / cell);
        if (emu_active() && !lab_slot_is_uploaded(slot)) // The others' pages are mapped by now.
            lab_map_ahead((char *)arena + slot->offset, bytes);
        copy(slot, (char *)arena + slot->offset, buffers[i], bytes, cudaMemcpyDeviceToHost);
        if (slot->guarded)
            copy(slot, arena->result.guards[i], (char *)buffers[i] + slot->room_bytes,
                 LAB_GUARD_BYTES, cudaMemcpyDeviceToHost);
    }
}

void lab_buffers_free(const LabArena *arena, void *const *buffers)
{
    for (int i = 0; i < arena->order.slot_count; i++) {
        const LabMemory memory = arena->order.slots[i].memory;
        if (memory == LAB_ON_DEVICE)
            CUDA_CHECK(cudaFree(buffers[i]));
        else if (memory == LAB_PINNED)
            CUDA_CHECK(cudaFreeHost(buffers[i]));
        else
            free(buffers[i]);
    }
}
