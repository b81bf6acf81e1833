#include "emu/base/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CHUNK_BYTES = 4096, CHUNK_DOUBLINGS = 4, ARENA_ALIGNMENT = 8, FIRST_CAPACITY = 16 };

static void *checked(void *memory)
{
    if (memory)
        return memory;
    fputs("error: the CUDA emulator ran out of host memory\n", stderr);
    fflush(NULL);
    _exit(EXIT_FAILURE); // Exit handlers could call CUDA, which is in the middle of something.
}

char *emu_copy_of(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

void *emu_zeroed(size_t count, size_t item_bytes)
{
    return checked(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *emu_partly_zeroed(size_t bytes, size_t zeroed_bytes)
{
    return memset(checked(malloc(bytes)), 0, zeroed_bytes);
}

void *emu_resized(void *memory, size_t old_bytes, size_t new_bytes)
{
    char *resized = checked(realloc(memory, new_bytes ? new_bytes : 1));
    if (new_bytes > old_bytes)
        memset(resized + old_bytes, 0, new_bytes - old_bytes);
    return resized;
}

void *emu_resized_aligned(void *memory, size_t old_bytes, size_t new_bytes)
{
    enum { LINE_BYTES = 64 };
    const size_t kept = old_bytes < new_bytes ? old_bytes : new_bytes;
    char *resized = checked(aligned_alloc(LINE_BYTES, (new_bytes / LINE_BYTES + 1) * LINE_BYTES));
    if (memory)
        memcpy(resized, memory, kept);
    memset(resized + kept, 0, new_bytes - kept);
    free(memory);
    return resized;
}

void *emu_with_room(void *items, uint32_t count, uint32_t *capacity, size_t item_bytes)
{
    *capacity = count ? 2 * count : FIRST_CAPACITY;
    return checked(realloc(items, *capacity * item_bytes));
}

void *emu_arena_take(EmuArena *arena, size_t bytes)
{
    bytes = (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    if (!arena->next || bytes > arena->bytes_left) {
        const uint32_t earlier = arena->chunks.count;
        const size_t usual = (size_t)FIRST_CHUNK_BYTES
                             << (earlier < CHUNK_DOUBLINGS ? earlier : CHUNK_DOUBLINGS);
        arena->bytes_left = bytes > usual ? bytes : usual;
        arena->next = emu_zeroed(arena->bytes_left, 1);
        EMU_PUSH(arena->chunks, arena->next);
    }
    void *piece = arena->next;
    arena->next += bytes;
    arena->bytes_left -= bytes;
    return piece;
}

void *emu_arena_copy(EmuArena *arena, const void *from, size_t bytes)
{
    void *piece = emu_arena_take(arena, bytes);
    return bytes ? memcpy(piece, from, bytes) : piece;
}

void emu_arena_free(EmuArena *arena)
{
    for (uint32_t i = 0; i < arena->chunks.count; i++)
        free(arena->chunks.items[i]);
    free(arena->chunks.items);
}
