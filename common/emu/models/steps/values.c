#include "emu/models/steps/values.h"

#include "emu/device/junk.h"
#include "emu/ir/addresses.h"

#include <stdlib.h>

typedef struct {
    uint32_t number;
    StepsInstance *instance; // NULL for a register's.
    uint32_t known, changed; // Lanes.
    uint64_t values[EMU_WARP_SIZE];
} Slot;

typedef struct {
    const StepsSite *site;
    uint32_t lanes;
} Expected;

struct StepsValues {
    EMU_ARRAY(Slot *) slots;   // By number; NULL until used.
    EMU_ARRAY(Slot *) changed; // Those of variables with changes to write.
    EMU_ARRAY(Expected) expected;
};

StepsValues *steps_values_new(void)
{
    return emu_zeroed(1, sizeof(StepsValues));
}

void steps_values_free(StepsValues *values)
{
    if (!values)
        return;
    for (uint32_t i = 0; i < values->slots.count; i++)
        free(values->slots.items[i]);
    free((void *)values->slots.items);
    free((void *)values->changed.items);
    free(values->expected.items);
    free(values);
}

static Slot *slot_of(StepsValues *values, uint32_t number, StepsInstance *instance)
{
    while (values->slots.count <= number)
        EMU_PUSH(values->slots, NULL);
    Slot **slot = &values->slots.items[number];
    if (!*slot) {
        *slot = emu_zeroed(1, sizeof **slot);
        (*slot)->number = number;
        (*slot)->instance = instance;
    }
    return *slot;
}

static uint32_t bytes_of(const Slot *slot)
{
    return slot->instance->variable->type.fields[slot->number - slot->instance->first_slot].bytes;
}

static void assign(StepsValues *values, Slot *slot, uint32_t lane, uint64_t value)
{
    if (slot->instance) {
        value &= UINT64_MAX >> (64 - 8 * bytes_of(slot));
        if (slot->known >> lane & 1 && slot->values[lane] == value)
            return;
        if (!slot->changed)
            EMU_PUSH(values->changed, slot);
        slot->changed |= 1u << lane;
    }
    slot->known |= 1u << lane;
    slot->values[lane] = value;
}

void steps_values_expect(StepsValues *values, const StepsSite *site, uint32_t lanes)
{
    EMU_PUSH(values->expected, (Expected){site, lanes});
}

static void make_move(StepsValues *values, const EmuStep *step, const StepsSite *site,
                      const StepsMove *move, uint32_t lanes)
{
    Slot *to = slot_of(values, move->slot, move->instance);
    const Slot *from = move->source == STEPS_SLOT ? slot_of(values, move->value, NULL) : NULL;
    EMU_EACH_BIT(lane, from ? lanes & from->known : lanes)
    assign(values, to, lane,
           from ? from->values[lane]
           : move->source == STEPS_RESULT
               ? emu_read(step, site->instruction->targets[move->value], lane)
               : move->value);
}

void steps_values_settle(StepsValues *values, EmuWarp *warp, uint32_t running)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < values->expected.count; i++) {
        Expected expected = values->expected.items[i];
        const StepsSite *site = expected.site;
        const EmuStep step = {.warp = warp, .context = site->context};
        const uint32_t done =
            expected.lanes & (site->instruction->kind == EMU_OP_CONTROL ? running : EMU_ALL_LANES);
        for (uint32_t m = 0; done && m < site->moves.count; m++)
            make_move(values, &step, site, &site->moves.items[m], done);
        if ((expected.lanes &= ~done))
            values->expected.items[kept++] = expected;
    }
    values->expected.count = kept;
}

static uint64_t read_local(const EmuWarp *warp, uint64_t place, uint32_t bytes, uint32_t lane)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < bytes && place + i < warp->local_bytes; i++)
        value |= (uint64_t)warp->local[emu_local_offset(place + i, lane)] << 8 * i;
    return value;
}

// What a variable holds until an instruction assigns to it, if anything.
static bool first_value(const EmuLaunch *launch, const StepsVariable *variable,
                        const StepsField *field, uint64_t *value)
{
    const EmuKernelInfo *info = &launch->kernel->info;
    *value = variable->is_constant ? variable->value : 0;
    if ((uint32_t)variable->parameter >= info->parameter_count)
        return variable->is_constant && variable->type.field_count == 1;
    const EmuParameter parameter = info->parameters[variable->parameter];
    if ((uint64_t)field->offset + field->bytes > parameter.bytes)
        return false;
    memcpy(value, launch->parameters + parameter.offset + field->offset, field->bytes);
    return true;
}

// Looks at a variable that no move sets. A fresh frame holds junk, which stands for no value.
static void look_at(const StepsRecorder *recorder, StepsValues *values, StepsInstance *instance)
{
    const StepsVariable *variable = instance->variable;
    for (uint32_t i = 0; i < variable->type.field_count; i++) {
        const StepsField *field = &variable->type.fields[i];
        Slot *slot = slot_of(values, instance->first_slot + i, instance);
        uint64_t value;
        if (variable->in_frame) {
            const uint64_t place = instance->context->local_base + variable->value + field->offset;
            EMU_EACH_BIT(lane, recorder->open.lanes)
            {
                value = read_local(recorder->open.warp, place, field->bytes, lane);
                if (slot->known >> lane & 1 || field->bytes < sizeof(uint32_t) ||
                    value != EMU_JUNK >> (64 - 8 * field->bytes))
                    assign(values, slot, lane, value);
            }
        } else if (first_value(recorder->open.block->resident.launch, variable, field, &value)) {
            EMU_EACH_BIT(lane, recorder->open.lanes & ~slot->known)
            assign(values, slot, lane, value);
        }
    }
}

static void write_slot(StepsRecorder *recorder, const Slot *slot)
{
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "set");
    steps_put_number(out, slot->number);
    steps_put_number(out, slot->changed);
    for (uint32_t shift = 0; shift < 8 * bytes_of(slot); shift += 32) {
        uint32_t words[EMU_WARP_SIZE];
        for (uint32_t lane = 0; lane < EMU_WARP_SIZE; lane++)
            words[lane] = slot->values[lane] >> shift;
        steps_put_row(out, words, slot->changed);
    }
    steps_end_record(out);
}

// A variable that no place has shown yet, such as one of a function that is stepped over, waits.
void steps_values_write(StepsRecorder *recorder, StepsValues *values)
{
    const StepsSite *site = recorder->open.site;
    for (uint32_t i = 0; i < site->visible.count; i++)
        look_at(recorder, values, site->visible.items[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < values->changed.count; i++) {
        Slot *slot = values->changed.items[i];
        if (slot->instance->is_declared) {
            write_slot(recorder, slot);
            slot->changed = 0;
        } else {
            values->changed.items[kept++] = slot;
        }
    }
    values->changed.count = kept;
}
