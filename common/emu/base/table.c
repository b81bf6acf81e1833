#include "emu/base/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

const char *emu_arena_string(EmuArena *arena, EmuText text)
{
    return memcpy(emu_arena_take(arena, text.length + 1), text.start, text.length);
}

EmuText emu_text(const char *word)
{
    return (EmuText){word, strlen(word)};
}

struct EmuTableSlot {
    EmuText name;
    uint64_t number;
    uint32_t value;
};

// The slot that holds this key, or the empty one where it belongs.
static struct EmuTableSlot *find_slot(const EmuTable *table, EmuText name, uint64_t number)
{
    uint64_t hash = number ^ number >> 32;
    for (uint32_t i = 0; i < name.length; i++)
        hash = hash * 33 + (uint8_t)name.start[i];
    for (uint32_t i = hash * 0x9E3779B97F4A7C15u >> 32;; i++) {
        struct EmuTableSlot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->value || (slot->number == number && slot->name.length == name.length &&
                             memcmp(slot->name.start, name.start, name.length) == 0))
            return slot;
    }
}

static void grow_table(EmuTable *table)
{
    EmuTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = emu_zeroed(table->capacity, sizeof *table->slots);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *find_slot(table, old.slots[i].name, old.slots[i].number) = old.slots[i];
    free(old.slots);
}

void emu_table_set(EmuTable *table, EmuText name, uint64_t number, uint32_t value)
{
    if (2 * table->count >= table->capacity)
        grow_table(table);
    struct EmuTableSlot *slot = find_slot(table, name, number);
    table->count += !slot->value;
    *slot = (struct EmuTableSlot){name, number, value};
}

uint32_t emu_table_get(const EmuTable *table, EmuText name, uint64_t number)
{
    return table->count ? find_slot(table, name, number)->value : 0;
}
