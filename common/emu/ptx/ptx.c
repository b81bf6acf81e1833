// The vocabulary of types, spaces and opcodes, and the end of a module's life.
#include "emu/ptx/ptx.h"

#include <stdlib.h>
#include <string.h>

PtxType ptx_type_named(EmuText name)
{
    static const struct {
        const char *name;
        PtxType type;
    } types[] = {
        {"b32", {PTX_BITS, 32}},        {"b64", {PTX_BITS, 64}},
        {"u32", {PTX_UNSIGNED, 32}},    {"u64", {PTX_UNSIGNED, 64}},
        {"s32", {PTX_SIGNED, 32}},      {"s64", {PTX_SIGNED, 64}},
        {"f32", {PTX_FLOAT, 32}},       {"f64", {PTX_FLOAT, 64}},
        {"pred", {PTX_PREDICATE, 1}},   {"b8", {PTX_BITS, 8}},
        {"b16", {PTX_BITS, 16}},        {"u8", {PTX_UNSIGNED, 8}},
        {"u16", {PTX_UNSIGNED, 16}},    {"s8", {PTX_SIGNED, 8}},
        {"s16", {PTX_SIGNED, 16}},      {"f16", {PTX_FLOAT, 16}},
        {"f16x2", {PTX_HALF_PAIR, 32}}, {"b128", {PTX_BITS, 128}},
        {"bf16", {PTX_BFLOAT, 16}},     {"bf16x2", {PTX_BFLOAT_PAIR, 32}},
    };
    for (size_t i = 0; i < EMU_COUNT_OF(types); i++)
        if (emu_text_is(name, types[i].name))
            return types[i].type;
    return (PtxType){PTX_NO_TYPE, 0};
}

PtxSpace ptx_space_named(EmuText name)
{
    static const char *const names[] = {
        [PTX_GLOBAL] = "global", [PTX_CONST] = "const", [PTX_SHARED] = "shared",
        [PTX_LOCAL] = "local",   [PTX_PARAM] = "param",
    };
    for (PtxSpace space = PTX_GLOBAL; space <= PTX_PARAM; space++)
        if (emu_text_is(name, names[space]))
            return space;
    return PTX_GENERIC;
}

bool ptx_opcode_is(const PtxInstruction *instruction, const char *base)
{
    const char *opcode = instruction->opcode;
    return *opcode == *base && emu_text_is((EmuText){opcode, strcspn(opcode, ".")}, base);
}

bool ptx_is_volatile(const PtxInstruction *instruction, const char *base)
{
    return ptx_opcode_is(instruction, base) && strstr(instruction->opcode, ".volatile") &&
           instruction->operand_count == 2;
}

bool ptx_publishes(const PtxInstruction *instruction)
{
    return ptx_opcode_is(instruction, "fence") || ptx_opcode_is(instruction, "membar") ||
           strstr(instruction->opcode, ".release") || strstr(instruction->opcode, ".acq_rel") ||
           strstr(instruction->opcode, "mbarrier.arrive");
}

void ptx_free(PtxModule *module)
{
    free(module->variables.items);
    free(module->functions.items);
    free(module->locations.items);
    free(module->files.items);
    free(module->variable_names.slots);
    free(module->function_names.slots);
    free(module->sections.items);
    free(module->debug_names.slots);
    emu_arena_free(&module->arena);
    free(module);
}
