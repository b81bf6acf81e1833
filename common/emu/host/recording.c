// What a host program adds to the stepping view's recording.
#include "emu/host/host.h"
#include "emu/models/steps/steps.h"

void emu_steps_describe(const void *memory, const EmuArrayShape *shape)
{
    if (!emu_process.steps)
        return;
    EmuHostThread *thread = emu_take_turn();
    emu_steps_add_shape(emu_process.steps, (uintptr_t)memory, shape);
    emu_end_turn(thread);
}

void emu_steps_point_at(const void *cell)
{
    if (!emu_process.steps)
        return;
    EmuHostThread *thread = emu_take_turn();
    emu_steps_add_wrong_cell(emu_process.steps, (uintptr_t)cell);
    emu_end_turn(thread);
}

void emu_steps_report(const char *kind, EmuPlace place, const char *message, const char *fix,
                      const char *detail)
{
    if (!emu_process.steps)
        return;
    EmuHostThread *thread = emu_take_turn();
    const EmuFinding finding = {
        .severity = EMU_ERROR, .place = place, .message = message, .fix = fix};
    emu_steps_add_finding(emu_process.steps, kind, &finding, detail);
    emu_end_turn(thread);
}
