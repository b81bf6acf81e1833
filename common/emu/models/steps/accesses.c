// What kernels and the host do to the arrays, and who is to blame for a wrong cell.
#include "emu/models/steps/arrays.h"

#include "emu/device/memory.h"
#include "emu/device/region.h"
#include "emu/device/transactions.h"
#include "emu/models/steps/places.h"
#include "emu/models/steps/steps.h"

enum { WORD_BYTES = 4, MAX_ACCESS_BYTES = 16, MAX_COPIES = 1 << 20 };

static char kind_of_numbers(const EmuAccess *access)
{
    const PtxTypeKind kind = access->instruction->type.kind;
    return kind != PTX_FLOAT ? 'i' : access->element_bytes == 2 ? 'h' : 'f';
}

// What each lane stores, or for an atomic what lies there after all the lanes.
static void put_results(StepsOutput *out, const EmuAccess *access)
{
    uint8_t bytes[EMU_WARP_SIZE * MAX_ACCESS_BYTES], *next = bytes;
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        if (access->kind == EMU_STORE)
            emu_access_stored(access, lane, next);
        else
            memcpy(next, access->memory + access->offsets[lane], access->bytes);
        next += access->bytes;
    }
    steps_put_base64(out, bytes, next - bytes);
}

static void write_access(StepsRecorder *recorder, const StepsArray *array, const EmuAccess *access)
{
    StepsOutput *out = &recorder->out;
    uint32_t offsets[EMU_WARP_SIZE];
    for (uint32_t lane = 0; lane < EMU_WARP_SIZE; lane++)
        offsets[lane] = access->offsets[lane] - array->start;
    const EmuTransactions cost =
        access->allocation ? emu_count_sectors(access) : emu_count_wavefronts(access);
    steps_begin_record(out, access->kind == EMU_LOAD    ? "read"
                            : access->kind == EMU_STORE ? "write"
                                                        : "atomic");
    steps_put_number(out, array->number);
    steps_put_number(out, access->group.warp);
    steps_put_number(out, access->group.lanes);
    steps_put_row(out, offsets, access->group.lanes);
    steps_put_number(out, access->bytes);
    steps_put_text(out, (const char[]){kind_of_numbers(access), '\0'});
    steps_put_number(out, cost.actual);
    steps_put_number(out, cost.ideal);
    if (access->kind != EMU_LOAD)
        put_results(out, access);
    steps_end_record(out);
}

void steps_finish_atomic(StepsRecorder *recorder)
{
    StepsArrays *arrays = recorder->arrays;
    if (arrays->atomic.array)
        write_access(recorder, arrays->atomic.array, &arrays->atomic.access);
    arrays->atomic.array = NULL;
}

static void give_type_of_symbol(StepsRecorder *recorder, StepsArray *array, const EmuModule *module)
{
    for (uint32_t i = 0; i < module->ptx->variables.count; i++) {
        if (module->variables[i].allocation != array->allocation)
            continue;
        StepsSymbols *symbols = steps_symbols_of(recorder, module);
        steps_give_type(recorder, array, &symbols->dwarf,
                        steps_type_of_symbol(symbols, &module->ptx->variables.items[i]), false);
    }
}

static void record_access(StepsRecorder *recorder, StepsArray *array, const EmuAccess *access)
{
    if (array->allocation && !array->has_type && ((const EmuMemory *)array->allocation)->variable)
        give_type_of_symbol(recorder, array, access->step->context->kernel->module);
    steps_reveal_whole(recorder, array);
    EMU_EACH_BIT(lane, access->group.lanes)
    steps_reveal(recorder, array, access->offsets[lane] - array->start, access->bytes);
    if (access->kind != EMU_ATOMIC) {
        write_access(recorder, array, access);
        return;
    }
    StepsArrays *arrays = recorder->arrays;
    arrays->atomic.array = array;
    arrays->atomic.access = *access;
    arrays->atomic.access.offsets =
        memcpy(arrays->atomic.offsets, access->offsets, sizeof arrays->atomic.offsets);
}

void steps_on_access(StepsRecorder *recorder, const EmuAccess *access, bool in_step)
{
    const bool is_recorded = in_step && recorder->is_writing;
    // A copy into shared memory counts when it lands, and a read of it when it begins.
    if (!access->group.lanes ||
        (access->kind == EMU_LOAD
             ? !is_recorded || (!access->allocation && access->role == EMU_ASYNC_END)
             : !access->allocation && access->role == EMU_ASYNC_BEGIN))
        return;
    const StepsBlock *own = steps_block_of(recorder, (const EmuBlock *)access->group.block);
    StepsArray *array =
        access->allocation
            ? steps_array_of(recorder, access->allocation)
            : steps_shared_at(own, access->offsets[__builtin_ctz(access->group.lanes)]);
    if (!array)
        return;
    EmuAccess inside = *access; // A matrix's rows may lie in several shared variables.
    EMU_EACH_BIT(lane, access->allocation ? 0 : access->group.lanes)
    if ((uint64_t)(access->offsets[lane] - array->start) + access->bytes > array->bytes)
        inside.group.lanes &= ~(1u << lane);
    if (is_recorded && inside.group.lanes)
        record_access(recorder, array, &inside);
    const StepsWriter writer = {own->launch, access->group.block->index, access->group.warp};
    EMU_EACH_BIT(lane, access->kind == EMU_LOAD ? 0 : inside.group.lanes)
    {
        const uint32_t offset = access->offsets[lane] - array->start;
        steps_note_write(array, offset, access->bytes, writer);
        for (uint32_t at = offset; in_step && at < offset + access->bytes; at += WORD_BYTES)
            array->steps[at / WORD_BYTES] = recorder->step_count + 1;
        if (!is_recorded)
            steps_make_stale(array, offset, access->bytes);
    }
    if (inside.group.lanes && inside.group.lanes != access->group.lanes) {
        inside.group.lanes ^= access->group.lanes;
        steps_finish_atomic(recorder);
        steps_on_access(recorder, &inside, in_step);
    }
}

void steps_on_bad_access(StepsRecorder *recorder, const EmuBadAccess *access)
{
    const EmuRegion *region = access->region;
    StepsArray *array =
        region->allocation ? steps_array_of(recorder, region->allocation)
        : region->variable
            ? steps_shared_at(steps_block_of(recorder, access->step->block), region->start)
            : NULL;
    if (array)
        steps_reveal_whole(recorder, array);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "refused");
    steps_put_number(out, array ? array->number : 0);
    steps_put_number(out, access->lane);
    steps_put_number(out, array ? (int64_t)(access->address - region->address) : 0);
    steps_put_number(out, access->kind != EMU_LOAD);
    steps_end_record(out);
}

// --- The host ------------------------------------------------------------------------------------

void steps_note_copy(StepsRecorder *recorder, const EmuTransfer *transfer)
{
    StepsArrays *arrays = recorder->arrays;
    const bool is_kept = arrays->copies.count < MAX_COPIES;
    if (is_kept)
        EMU_PUSH(arrays->copies, (StepsCopy){*transfer, recorder->launches.count});
    const StepsArray *from = transfer->from ? steps_array_of(recorder, transfer->from) : NULL;
    if (!transfer->to)
        return;
    StepsArray *to = steps_array_of(recorder, transfer->to);
    steps_make_stale(to, transfer->to_offset, transfer->bytes);
    steps_note_write(to, transfer->to_offset, transfer->bytes,
                     (StepsWriter){.block = is_kept ? arrays->copies.count : 0});
    if (from && !emu_allocation_on_host(transfer->from))
        memmove(to->is_written + transfer->to_offset, from->is_written + transfer->from_offset,
                transfer->bytes);
}

void steps_write_copy(StepsRecorder *recorder, const EmuTransfer *transfer)
{
    StepsArray *to = steps_array_of(recorder, transfer->to);
    const uint32_t from =
        transfer->from ? steps_declare_array(recorder, steps_array_of(recorder, transfer->from))
                       : 0;
    const uint32_t place = steps_declare_line(
        recorder, emu_operation_place(recorder->observer.device, transfer->operation));
    steps_reveal_whole(recorder, to);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, transfer->is_fill ? "fill" : "copy");
    steps_put_number(out, place);
    steps_put_number(out, to->number);
    steps_put_number(out, (int64_t)transfer->to_offset);
    steps_put_number(out, (int64_t)transfer->bytes);
    steps_put_number(out, from);
    steps_put_number(out, (int64_t)transfer->from_offset);
    steps_end_record(out);
}

void emu_steps_add_shape(EmuObserver *observer, uint64_t address, const EmuArrayShape *shape)
{
    EmuAllocation *allocation = emu_allocation_find(&observer->device->memory, address);
    if (!allocation)
        return;
    StepsArray *array = steps_array_of((StepsRecorder *)observer, allocation);
    array->has_shape = true;
    array->shape = *shape;
    if (!shape->is_poison)
        return;
    steps_note_write(array, 0, array->bytes, (StepsWriter){0});
    memset(array->is_written, false, array->bytes);
    steps_make_stale(array, 0, array->bytes);
}

typedef struct {
    StepsArray *array;
    size_t offset;
} Cell;

// The cell at an address in CUDA's memory, or the one that was last copied to there.
static Cell cell_at(StepsRecorder *recorder, uint64_t address)
{
    const StepsArrays *arrays = recorder->arrays;
    for (uint32_t i = arrays->global.count; i-- > 0;)
        if (address - arrays->global.items[i]->address < arrays->global.items[i]->bytes)
            return (Cell){arrays->global.items[i], address - arrays->global.items[i]->address};
    for (uint32_t i = arrays->copies.count; i-- > 0;) {
        const EmuTransfer *copy = &arrays->copies.items[i].transfer;
        const size_t offset = address - (uintptr_t)copy->destination;
        if (!copy->to && copy->from && offset < copy->bytes)
            return (Cell){steps_array_of(recorder, copy->from), copy->from_offset + offset};
    }
    return (Cell){0};
}

// Goes back through the host's copies for as long as that leads to the kernel that made the value.
static Cell origin_of(StepsRecorder *recorder, Cell cell)
{
    uint64_t before = UINT64_MAX; // The number of the copy that was last gone back through.
    for (Cell at = cell;;) {
        const StepsWriter writer = at.array->writers[at.offset / WORD_BYTES];
        if (writer.launch)
            return before == UINT64_MAX ||
                           writer.launch <= recorder->arrays->copies.items[before - 1].launches
                       ? at
                       : cell;
        if (!writer.block || writer.block >= before)
            return cell;
        before = writer.block;
        const EmuTransfer *copy = &recorder->arrays->copies.items[before - 1].transfer;
        if (!copy->from || at.offset - copy->to_offset >= copy->bytes)
            return cell;
        at = (Cell){steps_array_of(recorder, copy->from),
                    copy->from_offset + (at.offset - copy->to_offset)};
    }
}

void emu_steps_add_wrong_cell(EmuObserver *observer, uint64_t address)
{
    StepsRecorder *recorder = (StepsRecorder *)observer;
    Cell cell = cell_at(recorder, address);
    if (!cell.array)
        return;
    cell = origin_of(recorder, cell);
    const StepsWriter writer = cell.array->writers[cell.offset / WORD_BYTES];
    const uint32_t number = steps_declare_array(recorder, cell.array);
    steps_declare_launch(recorder, writer.launch);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "wrong");
    steps_put_number(out, number);
    steps_put_number(out, (int64_t)cell.offset);
    steps_put_number(out, writer.launch);
    steps_put_number(out, writer.launch ? (int64_t)writer.block : 0);
    steps_put_number(out, writer.warp);
    steps_put_number(out, (int64_t)cell.array->steps[cell.offset / WORD_BYTES] - 1);
    steps_end_record(out);
}
