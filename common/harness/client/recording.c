#include "harness/client/recording.h"

#include <stdlib.h>
#include <string.h>

static const LabRun *recorded;

static const char *address_of(const LabRun *run, int buffer)
{
    const char *address;
    memcpy((void *)&address, &run->arena->result.addresses[buffer], sizeof address);
    return address;
}

// A judge sees the copy in the arena, and the emulator the buffer that it came from.
static void point_at(const void *cell)
{
    for (int i = 0; i < recorded->order.slot_count; i++) {
        const LabSlot *slot = &recorded->order.slots[i];
        const size_t offset = (uintptr_t)cell - (uintptr_t)recorded->arena - slot->offset;
        if (lab_role_is_read_back(slot->role) && offset < slot->bytes)
            emu_steps_point_at(address_of(recorded, i) + offset);
    }
}

void lab_recording_before(LabRun *run)
{
    if (!run->emulated || !getenv("EMU_STEPS"))
        return;
    recorded = run;
    lab_on_point = point_at;
    // A loop that never ends must run out where it does in the suite.
    run->arena->order.emulation.instruction_budget = lab_instruction_budget();
}

static EmuArrayShape shape_of(const LabBuffer *buffer)
{
    static const char kinds[] = {[LAB_INT] = 'i',   [LAB_UNSIGNED] = 'u', [LAB_BYTE] = 'u',
                                 [LAB_FLOAT] = 'f', [LAB_HALF] = 'h',     [LAB_WORD] = 'x'};
    return (EmuArrayShape){
        .kind = kinds[buffer->type],
        .number_bytes = lab_type_bytes(buffer->type),
        .columns = buffer->rows ? buffer->columns : buffer->shown_columns,
        .is_picture = buffer->is_picture,
    };
}

void lab_recording_after(const LabRun *run, LabRequest request)
{
    if (!recorded || (request != LAB_OPEN && request != LAB_LOAD))
        return;
    for (int i = 0; i < run->order.slot_count; i++) {
        const LabBuffer *buffer = &run->data.plan.buffers[i];
        EmuArrayShape shape = shape_of(buffer);
        shape.is_poison = request == LAB_LOAD && run->order.chosen >> i & 1 &&
                          !lab_role_has_input(buffer->role) && !buffer->copy_of;
        emu_steps_describe(address_of(run, i), &shape);
    }
}

void lab_recording_report(const LabFinding *finding, const LabPlace *entry)
{
    const LabPlace *place = finding->place.file[0] ? &finding->place : entry;
    if (recorded && finding->severity == EMU_ERROR)
        emu_steps_report(finding->kind, (EmuPlace){place->file, place->line}, finding->message,
                         finding->fix, finding->detail);
}
