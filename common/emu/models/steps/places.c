#include "emu/models/steps/places.h"

#include "emu/device/diagnostic.h"

#include <stdlib.h>

typedef struct StepsPlaces {
    EMU_ARRAY(StepsSite *) sites;      // By number; NULL until reached.
    EMU_ARRAY(StepsInstance *) frames; // For each context, an array by variable.
    EmuTable frame_numbers;            // By a context's first site.
    EmuTable register_slots;           // By that and a register's index.
    EmuTable file_numbers, numbers;    // By path; and by path and a hash of the rest of a place.
    uint32_t slot_count, file_count, count;
    EmuArena arena;
} StepsPlaces;

StepsPlaces *steps_places_new(void)
{
    return emu_zeroed(1, sizeof(StepsPlaces));
}

void steps_places_free(StepsPlaces *places)
{
    for (uint32_t i = 0; i < places->sites.count; i++) {
        if (places->sites.items[i]) {
            free((void *)places->sites.items[i]->visible.items);
            free(places->sites.items[i]->moves.items);
        }
    }
    free((void *)places->sites.items);
    free((void *)places->frames.items);
    free(places->frame_numbers.slots);
    free(places->register_slots.slots);
    free(places->file_numbers.slots);
    free(places->numbers.slots);
    emu_arena_free(&places->arena);
    free(places);
}

static const StepsScopes *scopes_of(StepsRecorder *recorder, const EmuContext *context)
{
    return steps_scopes_of(steps_symbols_of(recorder, context->kernel->module), context->function);
}

static StepsInstance *instances_of(StepsRecorder *recorder, const EmuContext *context)
{
    StepsPlaces *places = recorder->places;
    const uint32_t number =
        emu_table_get(&places->frame_numbers, emu_text(""), context->first_site);
    if (number)
        return places->frames.items[number - 1];
    const StepsScopes *scopes = scopes_of(recorder, context);
    StepsInstance *instances =
        emu_arena_take(&places->arena, scopes->variables.count * sizeof *instances);
    for (uint32_t i = 0; i < scopes->variables.count; i++) {
        instances[i] =
            (StepsInstance){&scopes->variables.items[i], context, places->slot_count + 1, false};
        places->slot_count += instances[i].variable->type.field_count;
    }
    EMU_PUSH(places->frames, instances);
    emu_table_set(&places->frame_numbers, emu_text(""), context->first_site, places->frames.count);
    return instances;
}

static uint32_t slot_of_register(StepsPlaces *places, const EmuContext *context, uint32_t index)
{
    const uint64_t key = (uint64_t)context->first_site << 32 | index;
    if (!emu_table_get(&places->register_slots, emu_text(""), key))
        emu_table_set(&places->register_slots, emu_text(""), key, ++places->slot_count);
    return emu_table_get(&places->register_slots, emu_text(""), key);
}

static uint32_t position_at(const EmuContext *context, uint32_t pc)
{
    return context->function->code[pc].ptx - context->function->ptx->instructions;
}

// Which of the instruction's results goes to that PTX register; -1 if none does.
static int result_for(const EmuInstruction *instruction, uint64_t index)
{
    if (!instruction->ptx->operand_count)
        return -1;
    const PtxOperand *first = instruction->ptx->operands;
    const bool is_vector = first->kind == PTX_LIST && first->index == instruction->elements;
    for (int i = 0; i < (is_vector ? instruction->elements : 1) && i < EMU_MAX_TARGETS; i++) {
        const PtxOperand *target = is_vector ? &first->items[i] : first;
        if (target->kind == PTX_REGISTER && target->index == index && instruction->targets[i].bank)
            return i;
    }
    return -1;
}

// A binding takes hold where its range begins, and whenever its register is written within that.
// Lanes that jump into a range keep the value that they have, since ranges follow the text of the
// PTX and not the paths through it.
static void find_moves(StepsRecorder *recorder, StepsSite *site, uint32_t position)
{
    const StepsScopes *scopes = scopes_of(recorder, site->context);
    const StepsBinding *bindings = scopes->bindings.items;
    for (uint32_t i = 0; i < scopes->bindings.count; i++) {
        const int result =
            bindings[i].is_constant ? -1 : result_for(site->instruction, bindings[i].value);
        const bool begins =
            position + 1 == bindings[i].begin && !ptx_opcode_is(site->instruction->ptx, "bra");
        if (result < 0 && !begins)
            continue;
        StepsInstance *instance = &instances_of(recorder, site->context)[bindings[i].variable];
        StepsMove move = {STEPS_CONSTANT, instance->first_slot, instance, bindings[i].value};
        if (!bindings[i].is_constant) {
            move.source = STEPS_SLOT;
            move.value = slot_of_register(recorder->places, site->context, bindings[i].value);
        }
        if (result >= 0)
            EMU_PUSH(site->moves, (StepsMove){STEPS_RESULT, move.value, NULL, result});
        if (begins || (bindings[i].begin <= position && position < bindings[i].end))
            EMU_PUSH(site->moves, move);
    }
}

static bool is_at_line(const EmuContext *context, uint32_t pc, EmuPlace line)
{
    const EmuModule *module = context->kernel->module;
    const PtxLocation *locations = module->ptx->locations.items;
    for (uint32_t at = context->function->code[pc].ptx->location; at; at = locations[at].inlined_at)
        if (emu_same_place(line,
                           (EmuPlace){emu_module_file(module, at).path, (int)locations[at].line}))
            return true;
    return false;
}

// The frames that a finding could name, from the kernel inwards. The rest are stepped over.
static void find_visible(StepsRecorder *recorder, StepsSite *site, const EmuContext *context,
                         uint32_t pc)
{
    if (context->caller)
        find_visible(recorder, site, context->caller, context->call_pc);
    const EmuPlace line =
        emu_site_place(&recorder->observer.device->sites, emu_site_at(context, pc));
    if (!line.file || !is_at_line(context, pc, line))
        return;
    if (emu_same_place(line, site->line))
        site->frame = context;
    const uint32_t position = position_at(context, pc);
    const StepsScopes *scopes = scopes_of(recorder, context);
    for (uint32_t i = 0; i < scopes->variables.count; i++) {
        const StepsVariable *variable = &scopes->variables.items[i];
        if (variable->begin <= position && position < variable->end && variable->file &&
            !strcmp(variable->file, line.file))
            EMU_PUSH(site->visible, &instances_of(recorder, context)[i]);
    }
}

StepsSite *steps_site(StepsRecorder *recorder, const EmuGrid *grid, EmuContext *context,
                      uint32_t pc)
{
    StepsPlaces *places = recorder->places;
    const EmuSite number = emu_site_at(context, pc);
    while (places->sites.count <= number)
        EMU_PUSH(places->sites, NULL);
    if (places->sites.items[number])
        return places->sites.items[number];
    StepsSite *site = places->sites.items[number] = emu_arena_take(&places->arena, sizeof *site);
    *site = (StepsSite){context, &context->function->code[pc], .line = emu_blame(grid, number)};
    find_visible(recorder, site, context, pc);
    if (site->instruction->weight) // The last of those that one PTX instruction became.
        find_moves(recorder, site, position_at(context, pc));
    return site;
}

// --- Records -------------------------------------------------------------------------------------

static EmuText kept(StepsPlaces *places, const char *path)
{
    return emu_text(emu_arena_string(&places->arena, emu_text(path)));
}

static uint32_t declare_file(StepsRecorder *recorder, const char *path)
{
    StepsPlaces *places = recorder->places;
    const uint32_t known = emu_table_get(&places->file_numbers, emu_text(path), 0);
    if (known)
        return known;
    emu_table_set(&places->file_numbers, kept(places, path), 0, ++places->file_count);
    steps_begin_record(&recorder->out, "file");
    steps_put_text(&recorder->out, path);
    steps_put_number(&recorder->out, emu_is_toolkit_file(path));
    steps_end_record(&recorder->out);
    return places->file_count;
}

static void declare_instance(StepsRecorder *recorder, StepsInstance *instance)
{
    if (instance->is_declared)
        return;
    instance->is_declared = true;
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "variable");
    steps_put_number(out, instance->first_slot);
    steps_put_text(out, instance->variable->name);
    steps_put_text(out, instance->variable->function);
    steps_put_number(out, instance->context->depth);
    steps_put_number(out, instance->variable->line);
    steps_put_type(out, &instance->variable->type);
    steps_end_record(out);
}

static uint32_t declare_place(StepsRecorder *recorder, EmuPlace line, StepsInstance *const *visible,
                              uint32_t count)
{
    StepsPlaces *places = recorder->places;
    if (!line.file)
        return 0;
    uint64_t hash = (uint32_t)line.line;
    for (uint32_t i = 0; i < count; i++)
        hash = hash * UINT64_C(0x9E3779B97F4A7C15) + visible[i]->first_slot;
    const uint32_t known = emu_table_get(&places->numbers, emu_text(line.file), hash);
    if (known)
        return known;
    emu_table_set(&places->numbers, kept(places, line.file), hash, ++places->count);
    const uint32_t file = declare_file(recorder, line.file);
    for (uint32_t i = 0; i < count; i++)
        declare_instance(recorder, visible[i]);

    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "place");
    steps_put_number(out, file);
    steps_put_number(out, line.line);
    steps_begin_list(out);
    for (uint32_t i = 0; i < count; i++)
        steps_put_number(out, visible[i]->first_slot);
    steps_end_list(out);
    steps_end_record(out);
    return places->count;
}

uint32_t steps_declare_site(StepsRecorder *recorder, StepsSite *site)
{
    if (!site->place)
        site->place = declare_place(recorder, site->line, site->visible.items, site->visible.count);
    return site->place;
}

uint32_t steps_declare_line(StepsRecorder *recorder, EmuPlace line)
{
    return declare_place(recorder, line, NULL, 0);
}
