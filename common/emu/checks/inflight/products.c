// A wgmma's registers: not to be used before it is awaited, nor handed to another without a fence.
#include "emu/checks/inflight/state.h"
#include "emu/device/region.h"
#include "emu/isa/async.h"
#include "emu/isa/matrix.h"

#include <assert.h>

void inflight_on_product(EmuObserver *self, const EmuStep *step)
{
    void **shadow = &step->warp->shadows[self->id];
    if (!*shadow) {
        *shadow = emu_zeroed(1, sizeof(InflightRegisters));
        EMU_PUSH(((InflightCheck *)self)->warps, *shadow);
    }
    if (!(step->warp->tracers >> self->id & 1))
        ((InflightRegisters *)*shadow)->count = 0;
    emu_trace_warp(step->warp, self, true);
}

// NULL for anything but a word register.
static InflightProduct *product_in(InflightRegisters *registers, const EmuStep *step,
                                   EmuOperand operand)
{
    if (operand.bank <= EMU_BANK_CONSTANT || operand.width != EMU_BANK_WORD)
        return NULL;
    const uint32_t row = emu_stack_offset(step->context, operand) / emu_row_bytes(EMU_BANK_WORD);
    while (registers->count <= row)
        EMU_PUSH(*registers, (InflightProduct){0});
    assert(registers->items);
    return &registers->items[row];
}

static uint32_t committed_groups(const EmuStep *step)
{
    return *emu_flights_committed(&step->block->flights, EMU_MATRIX_GROUPS, step->warp->index);
}

static void end_products(InflightRegisters *registers, const EmuStep *step, uint32_t kept)
{
    for (uint32_t i = 0; i < registers->count; i++)
        registers->items[i].has_ended |= committed_groups(step) - registers->items[i].group > kept;
}

void inflight_on_matrix_fence(EmuObserver *self, const EmuStep *step)
{
    inflight_memory(self, &step->block->resident)->fenced_warps |= 1u << step->warp->index;
    if (!(step->warp->tracers >> self->id & 1))
        return;
    InflightRegisters *registers = step->warp->shadows[self->id];
    bool any_left = false;
    for (InflightProduct *product = registers->items; product < registers->items + registers->count;
         product++) {
        if (product->has_ended)
            *product = (InflightProduct){0};
        any_left |= product->site != 0;
    }
    emu_trace_warp(step->warp, self, any_left);
}

// With -G the accumulators lie in local memory, and go back there after each wgmma.
static bool uses_its_sources(const EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    if (instruction->perform != emu_op_store)
        return !instruction->copies;
    const uint64_t address = emu_lane_address(step, instruction, __builtin_ctz(lanes));
    return emu_region_of(step, address).space != PTX_LOCAL;
}

static void report_use(const EmuStep *step, const EmuInstruction *instruction, uint32_t lanes,
                       EmuSite product)
{
    emu_diagnose(
        step, emu_site_of(step, instruction), lanes,
        (EmuDiagnostic){EMU_RACE, .fix = "Call wgmma.commit_group and then wgmma.wait_group first.",
                        .other = emu_blame(step->grid, product),
                        .other_message = "the wgmma began here"},
        "uses an accumulator that a wgmma may still be writing, since nothing has waited for it");
}

// Only a value that was made from an earlier product is sure to have changed after the last fence:
// the compiler may move any other calculation past one.
static void check_fenced(EmuObserver *self, InflightRegisters *registers, const EmuStep *step,
                         const EmuInstruction *instruction, uint32_t lanes)
{
    EmuDiagnostic diagnostic = {
        EMU_RACE, .fix =
                      "Call wgmma.fence before a warpgroup's first wgmma, and again after it has "
                      "changed the accumulators or the registers of A."};
    const EmuSite site = emu_site_of(step, instruction);
    if (!(inflight_memory(self, &step->block->resident)->fenced_warps >> step->warp->index & 1))
        emu_diagnose(step, site, lanes, diagnostic, "starts a wgmma before any wgmma.fence");
    for (uint32_t i = 0; i < instruction->matrix->input_rows; i++) {
        const EmuSite change = product_in(registers, step, emu_matrix_row(step, i))->changed_at;
        if (!change)
            continue;
        diagnostic.other = emu_blame(step->grid, change);
        diagnostic.other_message = "it was changed here";
        emu_diagnose(step, site, lanes, diagnostic,
                     "starts a wgmma on a register that has changed since the last wgmma.fence");
        return;
    }
}

void inflight_on_instruction(EmuObserver *self, const EmuStep *step,
                             const EmuInstruction *instruction, uint32_t lanes)
{
    InflightRegisters *registers = step->warp->shadows[self->id];
    InflightProduct moved = {0};
    if (!lanes)
        return;
    for (int i = 0; i < EMU_MAX_SOURCES; i++) {
        const InflightProduct *source = product_in(registers, step, instruction->sources[i]);
        if (!source || !source->site)
            continue;
        if (!source->has_ended && uses_its_sources(step, instruction, lanes))
            report_use(step, instruction, lanes, source->site);
        else if (instruction->kind == EMU_OP_COMPUTE)
            moved = *source;
    }
    if (moved.site && !instruction->copies)
        moved.changed_at = emu_site_of(step, instruction);
    for (int i = 0; i < EMU_MAX_TARGETS; i++) {
        InflightProduct *target = product_in(registers, step, instruction->targets[i]);
        if (target)
            *target = moved;
    }
    if (instruction->perform == emu_op_matrix) {
        const EmuMatrixOp *op = instruction->matrix;
        if (instruction->is_async)
            check_fenced(self, registers, step, instruction, lanes);
        const InflightProduct product = {instruction->is_async ? emu_site_of(step, instruction) : 0,
                                         .group = committed_groups(step)};
        for (uint32_t i = 0; i < op->output_rows; i++)
            *product_in(registers, step, emu_matrix_row(step, op->input_rows + i)) = product;
    } else if (instruction->perform == emu_op_wait_group &&
               instruction->immediate == EMU_MATRIX_GROUPS) {
        end_products(registers, step,
                     emu_read(step, instruction->sources[0], __builtin_ctz(lanes)));
    }
}
