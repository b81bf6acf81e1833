// Pieces of text, and a hash table of names and numbers.
#ifndef EMU_TABLE_H
#define EMU_TABLE_H

#include <stdbool.h>

#include "emu/base/heap.h"

// A piece of text, not NUL-terminated.
typedef struct {
    const char *start;
    uint32_t length;
} EmuText;

// Most words differ in their first letter, which is less than a call would cost.
static inline bool emu_text_is(EmuText text, const char *word)
{
    for (uint32_t i = 0; i < text.length; i++)
        if (text.start[i] != word[i] || !word[i])
            return false;
    return !word[text.length];
}

EmuText emu_text(const char *word);
const char *emu_arena_string(EmuArena *arena, EmuText text);

// Maps a name and a number, either of which may be empty, to a value other than 0.
// The text must outlive the table. All zeros is an empty table; the owner frees `slots`.
typedef struct {
    struct EmuTableSlot *slots;
    uint32_t count, capacity;
} EmuTable;

void emu_table_set(EmuTable *table, EmuText name, uint64_t number, uint32_t value);
uint32_t emu_table_get(const EmuTable *table, EmuText name, uint64_t number); // 0 if absent.

#endif
