#include "harness/client/emulation.h"

#include "harness/kit/rules.h"

void lab_emulation_open(const LabOrder *order, EmuSink *sink)
{
    emu_configure(&(EmuOptions){
        .sink = sink,
        .schedule_seed = order->emulation.schedule_seed,
        .instruction_budget = order->emulation.instruction_budget,
        .strict_fences = order->emulation.strict_fences,
        .profile = order->emulation.profile,
        .quick = order->emulation.quick,
        .timing = order->emulation.prediction.wanted && !order->emulation.prediction.is_warm_up,
        .sampling_key = order->emulation.prediction.key,
    });
}

void lab_emulation_close(const LabOrder *order)
{
    if (order->emulation.leak_step == LAB_LEAK_MARK)
        emu_leak_mark();
    if (order->emulation.leak_step == LAB_LEAK_CHECK)
        emu_leak_check();
}

void lab_emulation_count(EmuCounts *sum, const EmuCounts *since)
{
    const EmuCounts now = emu_counts();
#define ADD(field) (sum->field += now.field - since->field)
    ADD(launches);
    ADD(cooperative_launches);
    ADD(blocks);
    ADD(warp_instructions);
    ADD(library_instructions);
    ADD(grid_syncs);
    ADD(warp_collectives);
    ADD(matrix_multiply_adds);
    ADD(global_atomics);
    ADD(kernel_bytes_read);
    ADD(kernel_bytes_written);
    ADD(bytes_to_device);
    ADD(bytes_to_host);
    ADD(kernel_ms);
#undef ADD
    sum->most_bytes_held = now.most_bytes_held;
}

void lab_emulation_begin_audit(const LabArena *arena)
{
    const LabOrder *order = &arena->order;
    if (!order->emulation.audit)
        return;
    emu_audit_begin();
    bool has_input = false;
    for (const LabSlot *slot = order->slots; slot < order->slots + order->slot_count; slot++) {
        if (!lab_role_has_input(slot->role))
            continue;
        has_input |= lab_slot_holds_data(slot);
        if (slot->memory != LAB_ON_DEVICE || slot->host_may_read)
            emu_audit_grant((const char *)arena + slot->offset, slot->bytes,
                            lab_slot_holds_data(slot));
    }
    // Where the sizes are all the input that there is, the host knows enough to do the work.
    emu_audit_grant(order->sizes, sizeof order->sizes, !has_input);
}

void lab_emulation_end_audit(LabArena *arena, void *const *buffers)
{
    const LabOrder *order = &arena->order;
    if (!order->emulation.audit)
        return;
    for (int i = 0; i < order->slot_count; i++) {
        const LabSlot *slot = &order->slots[i];
        if (slot->role != LAB_OUTPUT && slot->role != LAB_IN_OUT)
            continue;
        if (slot->memory == LAB_ON_DEVICE)
            emu_audit_result(buffers[i], slot->bytes);
        else if (slot->memory != LAB_BY_VALUE)
            emu_audit_host_result(buffers[i], slot->bytes);
    }
    const EmuAudit audit = emu_audit_end();
    const uint64_t allowed_bytes = lab_host_may_make(order, audit.told_bytes);
    if (audit.made_bytes <= allowed_bytes || arena->result.host_work.made_bytes)
        return;
    const EmuPlace place = emu_audit_place(&audit);
    arena->result.host_work = (LabHostWork){audit.told_bytes, audit.made_bytes, allowed_bytes,
                                            lab_place(place.file, place.line)};
}

LabFinding lab_error(const char *kind, const char *message)
{
    LabFinding finding = {.severity = EMU_ERROR};
    lab_append(finding.kind, sizeof finding.kind, "%s", kind);
    lab_append(finding.message, sizeof finding.message, "%s", message);
    return finding;
}

LabFinding lab_finding_from_emulator(const EmuFinding *from)
{
    LabFinding finding = lab_error(emu_kind_name(from->kind), from->message);
    finding.severity = from->severity;
    if (from->repeats > 1)
        lab_append(finding.message, sizeof finding.message, " (%llu times)",
                   (unsigned long long)from->repeats);
    finding.place = lab_place(from->place.file, from->place.line);
    finding.other = lab_place(from->other.file, from->other.line);
    lab_advise(&finding, "%s", from->fix ? from->fix : "");
    lab_append(finding.other_message, sizeof finding.other_message, "%s",
               from->other_message ? from->other_message : "");
    return finding;
}

LabFinding lab_out_of_time(int cpu_seconds)
{
    LabFinding finding = lab_error("timeout", "");
    lab_append(finding.message, sizeof finding.message,
               "still running after %d s of processor time", cpu_seconds);
    lab_advise(&finding, "Look for a loop whose condition never changes.");
    return finding;
}
