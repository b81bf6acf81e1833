// The records that introduce a launch and a block.
#include "emu/models/steps/arrays.h"
#include "emu/models/steps/places.h"

#include <stdlib.h>

void steps_declare_launch(StepsRecorder *recorder, uint32_t number)
{
    if (!number || recorder->launches.items[number - 1].is_declared)
        return;
    StepsLaunch *launch = &recorder->launches.items[number - 1];
    launch->is_declared = true;
    const uint32_t place = steps_declare_line(
        recorder, emu_operation_place(recorder->observer.device, launch->operation));
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "launch");
    steps_put_number(out, number);
    steps_put_text(out, launch->kernel->info.name);
    steps_put_numbers(out, launch->grid, 3);
    steps_put_numbers(out, launch->block, 3);
    steps_put_number(out, place);
    steps_put_number(out, launch->kernel->module->ptx->is_debug);
    steps_end_record(out);
}

// A pointer among a kernel's parameters gives an array a second name, and its type.
static void show_argument(StepsRecorder *recorder, const EmuLaunch *launch, uint32_t number,
                          const StepsVariable *variable, const StepsField *field)
{
    const EmuParameter parameter = launch->kernel->info.parameters[variable->parameter];
    uint64_t address;
    if (field->kind != 'p' || (uint64_t)field->offset + sizeof address > parameter.bytes)
        return;
    memcpy(&address, launch->parameters + parameter.offset + field->offset, sizeof address);
    EmuAllocation *allocation = emu_allocation_find(&recorder->observer.device->memory, address);
    if (!allocation)
        return;
    StepsArray *array = steps_array_of(recorder, allocation);
    steps_give_type(recorder, array, &steps_symbols_of(recorder, launch->kernel->module)->dwarf,
                    field->pointee, true);
    steps_reveal_whole(recorder, array);
    char name[EMU_PHRASE_BYTES];
    snprintf(name, sizeof name, "%s%s", variable->name, field->path);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "argument");
    steps_put_number(out, number);
    steps_put_number(out, array->number);
    steps_put_text(out, name);
    steps_put_number(out, (int64_t)(address - array->address));
    steps_end_record(out);
}

static void show_arguments(StepsRecorder *recorder, const EmuLaunch *launch, uint32_t number)
{
    const EmuKernel *kernel = launch->kernel;
    const StepsScopes *scopes =
        steps_scopes_of(steps_symbols_of(recorder, kernel->module), kernel->function);
    for (uint32_t i = 0; i < scopes->variables.count; i++) {
        const StepsVariable *variable = &scopes->variables.items[i];
        if ((uint32_t)variable->parameter >= kernel->info.parameter_count)
            continue;
        for (uint32_t f = 0; f < variable->type.field_count; f++)
            show_argument(recorder, launch, number, variable, &variable->type.fields[f]);
    }
}

StepsSplits steps_splits_of(StepsRecorder *recorder, const EmuBlock *block, const EmuWarp *warp,
                            const EmuSplit *running, const EmuInstruction *instruction)
{
    StepsSplits splits = {0};
    for (const EmuSplit *split = warp->splits; split < warp->splits + warp->split_count; split++) {
        if (!split->lanes || splits.count == EMU_WARP_SIZE)
            continue;
        const uint32_t pc =
            split == running ? instruction - split->context->function->code : split->pc;
        uint32_t *item = splits.items[splits.count++];
        item[0] = split->lanes;
        item[1] = steps_declare_line(recorder,
                                     steps_site(recorder, block->grid, split->context, pc)->line);
        item[2] = split->state;
    }
    return splits;
}

void steps_put_splits(StepsOutput *out, const StepsSplits *splits)
{
    steps_begin_list(out);
    for (uint32_t i = 0; i < splits->count; i++)
        steps_put_numbers(out, splits->items[i], EMU_COUNT_OF(splits->items[i]));
    steps_end_list(out);
}

static void show_shared(StepsRecorder *recorder, const StepsBlock *own, const EmuModule *module)
{
    StepsSymbols *symbols = steps_symbols_of(recorder, module);
    for (uint32_t i = 0; i < own->shared.count; i++) {
        StepsArray *array = own->shared.items[i];
        steps_give_type(recorder, array, &symbols->dwarf, array->part.type, false);
        steps_reveal_whole(recorder, array);
    }
}

void steps_declare_block(StepsRecorder *recorder, EmuBlock *block)
{
    StepsBlock *own = steps_block_of(recorder, block);
    if (own->number)
        return;
    own->number = ++recorder->declared_blocks;
    const EmuLaunch *launch = block->resident.launch;
    StepsLaunch *known = &recorder->launches.items[own->launch - 1];
    steps_declare_launch(recorder, own->launch);
    if (!known->has_shown_arguments)
        show_arguments(recorder, launch, own->launch);
    known->has_shown_arguments = true;
    show_shared(recorder, own, launch->kernel->module);

    StepsSplits *warps = emu_zeroed(EMU_MAX_WARPS, sizeof *warps);
    EMU_EACH_BIT(index, own->warps)
    warps[index] = steps_splits_of(recorder, block, block->warps[index], NULL, NULL);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "block");
    steps_put_number(out, own->launch);
    steps_put_number(out, (int64_t)block->resident.index);
    steps_put_number(out, own->warps);
    steps_begin_list(out);
    for (uint32_t i = 0; i < own->shared.count; i++)
        steps_put_number(out, own->shared.items[i]->number);
    steps_end_list(out);
    steps_begin_list(out);
    for (uint32_t i = 0; i < block->grid->warp_count; i++)
        steps_put_splits(out, &warps[i]);
    steps_end_list(out);
    steps_end_record(out);
    free(warps);
}
