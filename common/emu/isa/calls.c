// Entering and leaving functions, and the instructions that end a thread or the program.
#include "emu/device/diagnostic.h"
#include "emu/ir/addresses.h"
#include "emu/isa/ops.h"

static void call_function(EmuStep *step, const EmuInstruction *instruction, EmuSplit *split,
                          uint64_t address)
{
    EmuModule *module = step->context->kernel->module;
    const EmuSite site = emu_site_of(step, instruction);
    if (address - EMU_FUNCTION_BASE >= module->ptx->functions.count)
        emu_stop(
            step, site, split->lanes,
            (EmuDiagnostic){
                EMU_CRASH,
                .fix =
                    "Take the address of a __device__ function in device code, not on the host."},
            "calls through a pointer that does not point to a device function");
    EmuFunction *function = &module->functions[address - EMU_FUNCTION_BASE];
    if (function->ptx->is_defined)
        emu_enter(step->block, step->warp, split,
                  emu_context_callee(&step->device->sites, step->context, split->pc, function));
    else if (emu_call_external(step, instruction, split->lanes, function->ptx->name))
        split->pc++;
    else
        emu_stop(step, site, split->lanes,
                 (EmuDiagnostic){EMU_UNSUPPORTED, .fix = EMU_UNSUPPORTED_FIX},
                 "calls '%s', which the emulator lacks in device code", function->ptx->name);
}

// Lanes that point at other functions than the first one does stay behind, and call in their turn.
void emu_op_call(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuOperand callee = instruction->sources[0];
    const uint64_t address = emu_read(step, callee, __builtin_ctz(lanes));
    uint32_t others = 0;
    EMU_EACH_BIT(lane, callee.bank == EMU_BANK_CONSTANT ? 0 : lanes)
    others |= (uint32_t)(emu_read(step, callee, lane) != address) << lane;
    if (others)
        emu_split_off(step->warp, step->split, others);
    call_function(step, instruction, step->split, address);
}

void emu_op_return(EmuStep *step, const EmuInstruction *instruction EMU_UNUSED,
                   uint32_t lanes EMU_UNUSED)
{
    step->split->context = step->context->caller;
    step->split->pc = step->context->call_pc + 1;
}

void emu_op_exit(EmuStep *step, const EmuInstruction *instruction EMU_UNUSED, uint32_t lanes)
{
    EmuWarp *warp = step->warp;
    step->split->lanes = 0;
    step->block->exited_threads += __builtin_popcount(lanes);
    warp->live &= ~lanes;
    if (warp->live)
        emu_collectives_reconsider(step->block, warp);
    else
        step->block->live_warps &= ~(1u << warp->index);
    emu_barriers_reconsider(step->block, warp);
    if (step->block->cluster)
        emu_cluster_leave(step->block, warp, lanes);
}

void emu_op_trap(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuSite site = emu_site_of(step, instruction);
    EMU_PUBLISH(step->device, trap, step, site, lanes);
    emu_stop(
        step, site, lanes,
        (EmuDiagnostic){EMU_CRASH, .fix = "Work out why this thread takes the path that traps."},
        "reaches a trap instruction");
}

void emu_op_unsupported(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    emu_stop(step, emu_site_of(step, instruction), lanes,
             (EmuDiagnostic){EMU_UNSUPPORTED, .fix = EMU_UNSUPPORTED_FIX},
             "reaches the PTX instruction '%s', in a form that the emulator lacks",
             instruction->ptx->opcode);
}
