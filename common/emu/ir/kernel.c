// What a kernel needs: its parameters, and the shared and local memory of all that it can call.
#include "emu/ir/addresses.h"
#include "emu/ir/ir.h"

#include <stdlib.h>

typedef struct {
    EmuKernel *kernel;
    bool *seen; // By function.
    EMU_ARRAY(uint32_t) pending;
} CallGraph;

static void add_callee(CallGraph *graph, uint32_t function)
{
    if (!graph->seen[function] && !graph->kernel->module->functions[function].ptx->is_kernel)
        EMU_PUSH(graph->pending, function);
    graph->seen[function] = true;
}

// Whether threads could use this instruction to order their accesses pairwise.
static bool is_fence(const PtxInstruction *instruction)
{
    if (ptx_opcode_is(instruction, "bar") || ptx_opcode_is(instruction, "barrier"))
        return instruction->operand_count > (strstr(instruction->opcode, ".red") ? 3 : 1);
    return ptx_publishes(instruction) || strstr(instruction->opcode, "mbarrier");
}

static bool uses_cluster(const PtxInstruction *instruction)
{
    return ptx_opcode_is(instruction, "mapa") || strstr(instruction->opcode, "barrier.cluster") ||
           strstr(instruction->opcode, ".multicast");
}

static bool reads_by_async_proxy(const PtxInstruction *instruction)
{
    const char *opcode = instruction->opcode;
    return ptx_opcode_is(instruction, "wgmma") ||
           (strstr(opcode, ".bulk") && strstr(opcode, ".shared::cta") &&
            !strstr(opcode, ".shared::cta.global"));
}

static void scan_instruction(CallGraph *graph, const PtxInstruction *instruction)
{
    EmuKernel *kernel = graph->kernel;
    const PtxModule *ptx = kernel->module->ptx;
    kernel->info.uses_cluster |= uses_cluster(instruction);
    kernel->info.reads_by_async_proxy |= reads_by_async_proxy(instruction);
    kernel->info.has_fences |= is_fence(instruction) || kernel->info.uses_cluster;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const PtxOperand operand = instruction->operands[i];
        if (operand.kind == PTX_FUNCTION) {
            add_callee(graph, operand.index);
        } else if (operand.kind == PTX_VARIABLE &&
                   ptx->variables.items[operand.index].space == PTX_SHARED) {
            const uint64_t address = kernel->module->variables[operand.index].address;
            EmuWindow *window = &kernel->windows[address >> EMU_WINDOW_BITS];
            window->variable = &ptx->variables.items[operand.index];
            window->skew = address & EMU_SKEW_MASK;
        } else if (operand.kind == PTX_REGISTER && ptx_opcode_is(instruction, "call")) {
            for (uint32_t function = 0; function < ptx->functions.count; function++)
                add_callee(graph, function);
        }
    }
}

static void scan_kernel(EmuKernel *kernel, uint32_t index)
{
    const PtxModule *ptx = kernel->module->ptx;
    CallGraph graph = {.kernel = kernel, .seen = emu_zeroed(ptx->functions.count, sizeof(bool))};
    EMU_PUSH(graph.pending, index);
    while (graph.pending.count) {
        const PtxFunction *function =
            &ptx->functions.items[graph.pending.items[--graph.pending.count]];
        for (uint32_t i = 0; i < function->instruction_count; i++)
            scan_instruction(&graph, &function->instructions[i]);
    }
    free(graph.seen);
    free(graph.pending.items);
}

// Each variable starts on 16 bytes, as its window does. Dynamic shared memory comes last.
static void lay_out_shared(EmuKernel *kernel)
{
    uint32_t end = 0, *packed_end = &kernel->info.static_shared_bytes;
    for (uint32_t i = EMU_DYNAMIC_WINDOW + 1; i < kernel->module->window_count; i++) {
        const PtxVariable *variable = kernel->windows[i].variable;
        if (!variable)
            continue;
        kernel->windows[i].offset = end;
        kernel->windows[i].bytes = variable->bytes;
        end += emu_round_up(variable->bytes, 16);
        if (!variable->reserved)
            *packed_end = emu_round_up(*packed_end, variable->alignment) + variable->bytes;
    }
    kernel->windows[EMU_DYNAMIC_WINDOW].offset = end;

    // ptxas pads for the file's dynamic arrays, whether or not this kernel uses one.
    const PtxModule *ptx = kernel->module->ptx;
    for (uint32_t i = 0; i < ptx->variables.count; i++)
        if (ptx->variables.items[i].space == PTX_SHARED && ptx->variables.items[i].external)
            *packed_end = emu_round_up(*packed_end, 16);
}

static void lay_out_parameters(EmuKernel *kernel)
{
    const PtxFunction *function = kernel->function->ptx;
    EmuKernelInfo *info = &kernel->info;
    EmuParameter *parameters = emu_zeroed(function->parameter_count, sizeof *parameters);
    for (uint32_t i = 0; i < function->variable_count; i++) {
        const PtxVariable *variable =
            &kernel->module->ptx->variables.items[function->first_variable + i];
        if (i < function->parameter_count) {
            parameters[i].offset = emu_round_up(info->parameter_bytes, variable->alignment);
            parameters[i].bytes = variable->bytes;
            info->parameter_bytes = parameters[i].offset + variable->bytes;
        } else if (variable->space == PTX_LOCAL) {
            info->local_bytes += variable->bytes;
        }
    }
    info->parameters = parameters;
    info->parameter_count = function->parameter_count;
}

EmuKernel *emu_module_kernel(EmuModule *module, const char *name)
{
    const uint32_t number = emu_table_get(&module->ptx->function_names, emu_text(name), 0);
    const PtxFunction *ptx = number ? module->functions[number - 1].ptx : NULL;
    if (!ptx || !ptx->is_kernel || !ptx->is_defined)
        return NULL;
    if (module->kernels[number - 1])
        return module->kernels[number - 1];

    EmuKernel *kernel = module->kernels[number - 1] = emu_zeroed(1, sizeof *kernel);
    kernel->module = module;
    kernel->function = &module->functions[number - 1];
    kernel->windows = emu_zeroed(module->window_count, sizeof(EmuWindow));
    kernel->info.name = emu_plain_name(ptx->name);
    kernel->info.max_block_threads = ptx->max_threads ? ptx->max_threads : EMU_MAX_BLOCK_THREADS;
    kernel->info.ptx_version = module->ptx->target;
    kernel->info.needs_cluster = ptx->needs_cluster;
    kernel->info.most_cluster_blocks = ptx->most_cluster_blocks;
    memcpy(kernel->info.cluster, ptx->cluster, sizeof ptx->cluster);
    lay_out_parameters(kernel);
    scan_kernel(kernel, number - 1);
    lay_out_shared(kernel);
    return kernel;
}

const EmuKernelInfo *emu_kernel_info(const EmuKernel *kernel)
{
    return &kernel->info;
}

void emu_kernel_set_resources(EmuKernel *kernel, EmuResources resources)
{
    kernel->info.resources = resources;
}
