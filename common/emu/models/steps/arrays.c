#include "emu/models/steps/arrays.h"

#include "emu/device/junk.h"
#include "emu/device/memory.h"
#include "emu/ir/addresses.h"

#include <stdlib.h>

enum {
    WORD_BYTES = 4,
    CHUNK_BYTES = 128,
    SMALL_ARRAY_BYTES = 128 << 10,
    MOST_FOR_WHOLES = STEPS_MAX_BYTES / 4,
};

// The shadows cost nothing until they are written.
static StepsArray *new_array(StepsArray start)
{
    StepsArray *array = memcpy(emu_zeroed(1, sizeof *array), &start, sizeof start);
    array->is_written = emu_zeroed(array->bytes + 1, 1);
    array->is_current = emu_zeroed(array->bytes / CHUNK_BYTES + 1, 1);
    array->writers = emu_zeroed(array->bytes / WORD_BYTES + 1, sizeof *array->writers);
    array->steps = emu_zeroed(array->bytes / WORD_BYTES + 1, sizeof *array->steps);
    array->has_stale = true;
    return array;
}

static void free_array(StepsArray *array)
{
    free(array->is_written);
    free(array->is_current);
    free(array->writers);
    free(array->steps);
    free(array);
}

void steps_arrays_free(StepsArrays *arrays)
{
    for (uint32_t i = 0; i < arrays->global.count; i++)
        free_array(arrays->global.items[i]);
    free((void *)arrays->global.items);
    free((void *)arrays->on_host.items);
    free(arrays->copies.items);
    free(arrays);
}

StepsArray *steps_array_of(StepsRecorder *recorder, EmuAllocation *allocation)
{
    void **shadow = &allocation->shadows[recorder->observer.id];
    if (*shadow)
        return *shadow;
    StepsArray *array = *shadow = new_array(
        (StepsArray){allocation, .address = allocation->address, .bytes = allocation->bytes});
    if (!allocation->starts_as_junk)
        memset(array->is_written, true, array->bytes);
    EMU_PUSH(recorder->arrays->global, array);
    if (emu_allocation_on_host(allocation))
        EMU_PUSH(recorder->arrays->on_host, array);
    return array;
}

static void add_shared(StepsBlock *own, const EmuBlock *block, uint32_t number, StepsPart part)
{
    const EmuWindow *window = &block->grid->windows.items[number];
    if (!part.bytes || (uint64_t)part.offset + part.bytes > window->bytes)
        return;
    EMU_PUSH(own->shared,
             new_array((StepsArray){
                 .variable = window->variable,
                 .part = part,
                 .data = block->shared + window->offset + part.offset,
                 .address = EMU_SHARED_BASE + emu_window_start(number) + window->skew + part.offset,
                 .start = window->offset + part.offset,
                 .bytes = part.bytes,
             }));
}

void steps_shared_begin(StepsRecorder *recorder, const EmuBlock *block)
{
    StepsBlock *own = steps_block_of(recorder, block);
    const StepsSymbols *symbols =
        steps_symbols_of(recorder, block->resident.launch->kernel->module);
    for (uint32_t i = 0; i < block->grid->windows.count; i++) {
        const EmuWindow *window = &block->grid->windows.items[i];
        if (!window->variable)
            continue;
        StepsPart parts[STEPS_MAX_FIELDS];
        const uint32_t type = steps_type_of_symbol(symbols, window->variable);
        const uint32_t count = steps_parts_at(&symbols->dwarf, type, parts);
        for (uint32_t part = 0; part < count; part++)
            add_shared(own, block, i, parts[part]);
        if (!count)
            add_shared(own, block, i, (StepsPart){.type = type, .bytes = window->bytes});
    }
}

void steps_shared_end(StepsBlock *own)
{
    while (own->shared.count)
        free_array(own->shared.items[--own->shared.count]);
}

StepsArray *steps_shared_at(const StepsBlock *own, uint32_t offset)
{
    for (uint32_t i = 0; i < own->shared.count; i++)
        if (offset - own->shared.items[i]->start < own->shared.items[i]->bytes)
            return own->shared.items[i];
    return NULL;
}

// --- Records -------------------------------------------------------------------------------------

static const char *space_of(const StepsArray *array)
{
    static const char *const spaces[] = {
        [EMU_MEMORY_DEVICE] = "global",     [EMU_MEMORY_VARIABLE] = "global",
        [EMU_MEMORY_CONSTANT] = "constant", [EMU_MEMORY_PINNED] = "pinned",
        [EMU_MEMORY_MANAGED] = "managed",
    };
    return array->allocation ? spaces[array->allocation->kind] : "shared";
}

static void put_name(StepsRecorder *recorder, const StepsArray *array)
{
    char name[EMU_PHRASE_BYTES] = "";
    if (array->variable) {
        char *plain = emu_plain_name(array->variable->name);
        snprintf(name, sizeof name, "%s%s", plain, array->part.path);
        free(plain);
    } else if (!emu_memory_name(recorder->observer.device, (const EmuMemory *)array->allocation,
                                name, sizeof name)) {
        name[0] = '\0';
    }
    steps_put_text(&recorder->out, name);
}

uint32_t steps_declare_array(StepsRecorder *recorder, StepsArray *array)
{
    if (array->number)
        return array->number;
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "array");
    put_name(recorder, array);
    steps_put_text(out, space_of(array));
    steps_put_number(out, (int64_t)array->bytes);
    steps_put_address(out, array->address);
    steps_put_number(out, array->start);
    if (array->has_shape) {
        steps_begin_list(out);
        steps_put_text(out, (const char[]){array->shape.kind, '\0'});
        steps_put_number(out, array->shape.number_bytes);
        steps_put_number(out, (int64_t)array->shape.columns);
        steps_put_number(out, array->shape.is_picture);
        steps_end_list(out);
    }
    steps_end_record(out);
    return array->number = ++recorder->arrays->declared;
}

void steps_give_type(StepsRecorder *recorder, StepsArray *array, Dwarf *dwarf, uint32_t type,
                     bool is_target)
{
    if (array->has_type)
        return;
    uint32_t extents[1 + STEPS_MAX_DIMENSIONS] = {0}, dimensions; // A pointer's has no length.
    const StepsType cell = steps_element_at(dwarf, type, extents + is_target, &dimensions);
    if (!cell.field_count)
        return;
    array->has_type = true;
    const uint32_t number = steps_declare_array(recorder, array);
    steps_begin_record(&recorder->out, "cells");
    steps_put_number(&recorder->out, number);
    steps_put_type(&recorder->out, &cell);
    steps_put_numbers(&recorder->out, extents, dimensions + is_target);
    steps_end_record(&recorder->out);
}

// --- Contents ------------------------------------------------------------------------------------

void steps_note_write(StepsArray *array, size_t offset, size_t bytes, StepsWriter writer)
{
    memset(array->is_written + offset, true, bytes);
    for (size_t word = offset / WORD_BYTES; word * WORD_BYTES < offset + bytes; word++)
        array->writers[word] = writer;
}

void steps_make_stale(StepsArray *array, size_t offset, size_t bytes)
{
    if (!array->number || !bytes) // Nothing of it has been written out.
        return;
    const size_t first = offset / CHUNK_BYTES, last = (offset + bytes - 1) / CHUNK_BYTES;
    memset(array->is_current + first, false, last - first + 1);
    array->has_stale = true;
}

static const uint8_t *data_of(const StepsArray *array)
{
    return array->allocation ? array->allocation->data : array->data;
}

// Host code writes its own memory unseen, so the sign that it has is that the fill is gone.
static bool is_written(const StepsArray *array, size_t at)
{
    if (array->is_written[at] || !array->allocation || !emu_allocation_on_host(array->allocation))
        return array->is_written[at];
    const size_t word = at - at % WORD_BYTES, left = array->bytes - word;
    return !emu_host_fill_remains(data_of(array) + word, left < WORD_BYTES ? left : WORD_BYTES);
}

static bool is_same_writer(StepsWriter a, StepsWriter b)
{
    return a.launch == b.launch && (!a.launch || a.block == b.block);
}

// One record for each run of bytes that one block wrote last, or the host, or nobody.
static void write_runs(StepsRecorder *recorder, const StepsArray *array, size_t begin, size_t end)
{
    StepsOutput *out = &recorder->out;
    for (size_t at = begin; at < end; begin = at) {
        const bool written = is_written(array, begin);
        const StepsWriter writer = array->writers[begin / WORD_BYTES];
        while (at < end && is_written(array, at) == written &&
               is_same_writer(array->writers[at / WORD_BYTES], writer))
            at++;
        steps_begin_record(out, written ? "bytes" : "unwritten");
        steps_put_number(out, array->number);
        steps_put_number(out, (int64_t)begin);
        if (written) {
            steps_put_base64(out, data_of(array) + begin, at - begin);
            steps_put_number(out, writer.launch);
            steps_put_number(out, writer.launch ? (int64_t)writer.block : 0);
        } else {
            steps_put_number(out, (int64_t)(at - begin));
        }
        steps_end_record(out);
    }
}

void steps_reveal(StepsRecorder *recorder, StepsArray *array, size_t offset, size_t bytes)
{
    steps_declare_array(recorder, array);
    for (size_t chunk = offset / CHUNK_BYTES;
         data_of(array) && chunk * CHUNK_BYTES < offset + bytes; chunk++) {
        const size_t begin = chunk * CHUNK_BYTES;
        while (chunk * CHUNK_BYTES < offset + bytes && !array->is_current[chunk])
            array->is_current[chunk++] = true;
        const size_t end = chunk * CHUNK_BYTES;
        write_runs(recorder, array, begin, end < array->bytes ? end : array->bytes);
    }
}

void steps_reveal_whole(StepsRecorder *recorder, StepsArray *array)
{
    StepsArrays *arrays = recorder->arrays;
    steps_declare_array(recorder, array);
    if (!array->has_stale || array->bytes > SMALL_ARRAY_BYTES ||
        arrays->spent_on_wholes > MOST_FOR_WHOLES)
        return;
    const size_t before = recorder->out.bytes;
    steps_reveal(recorder, array, 0, array->bytes);
    array->has_stale = false;
    arrays->spent_on_wholes += recorder->out.bytes - before;
}
