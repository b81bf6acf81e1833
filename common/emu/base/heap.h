// Host memory for the emulator's own records. Running out of it ends the program with a message,
// so no caller tests for NULL. All of it goes back with free().
#ifndef EMU_HEAP_H
#define EMU_HEAP_H

#include "emu/base/base.h"

void *emu_zeroed(size_t count, size_t item_bytes);

// With only its first `zeroed_bytes` zeroed: for a record that ends in buffers which are written
// before they are read. The pages of those that are never used then cost nothing.
void *emu_partly_zeroed(size_t bytes, size_t zeroed_bytes);

// Like realloc, with the new bytes zeroed.
void *emu_resized(void *memory, size_t old_bytes, size_t new_bytes);

// The same at the start of a cache line, since a vector that straddles two is slow. It always
// copies.
void *emu_resized_aligned(void *memory, size_t old_bytes, size_t new_bytes);

// A copy of `text`, which may be NULL.
char *emu_copy_of(const char *text);

// A growing array; all zeros is an empty one. The owner frees `items`, which move as it grows.
#define EMU_ARRAY(Item)                                                                            \
    struct {                                                                                       \
        Item *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

void *emu_with_room(void *items, uint32_t count, uint32_t *capacity, size_t item_bytes);

#define EMU_PUSH(array, ...)                                                                       \
    do {                                                                                           \
        if ((array).count == (array).capacity)                                                     \
            (array).items = emu_with_room((array).items, (array).count, &(array).capacity,         \
                                          sizeof(__typeof__(*(array).items)));                     \
        (array).items[(array).count] = (__VA_ARGS__);                                              \
        (array).count++;                                                                           \
    } while (0)

// Many small zeroed pieces that are freed together; all zeros is an empty one.
typedef struct {
    EMU_ARRAY(char *) chunks;
    char *next;
    size_t bytes_left;
} EmuArena;

void *emu_arena_take(EmuArena *arena, size_t bytes);
void *emu_arena_copy(EmuArena *arena, const void *from, size_t bytes);
void emu_arena_free(EmuArena *arena);

#endif
