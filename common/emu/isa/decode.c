// Decodes a function block by block, in rank order, so that a lower pc means "run first".
#include "emu/isa/decoder.h"
#include "emu/ptx/flow.h"

#include <stdlib.h>

static const EmuOpcode *opcode_named(EmuText name, const EmuOpcode **table)
{
    static const EmuOpcode *const tables[] = {
        emu_move_opcodes,   emu_memory_opcodes, emu_arithmetic_opcodes, emu_control_opcodes,
        emu_matrix_opcodes, emu_async_opcodes,  emu_texture_opcodes,    emu_cluster_opcodes};
    for (size_t i = 0; i < EMU_COUNT_OF(tables); i++)
        for (const EmuOpcode *opcode = *table = tables[i]; opcode->name; opcode++)
            if (emu_text_is(name, opcode->name))
                return opcode;
    return NULL;
}

// Sorts the words after the opcode into types and other modifiers.
static void read_modifiers(EmuDecoder *decoder, const char *rest)
{
    decoder->modifier_count = 0;
    decoder->type = decoder->source_type = (PtxType){PTX_NO_TYPE, 32};
    while (*rest == '.') {
        const EmuText word = {rest + 1, strcspn(rest + 1, ".")};
        const PtxType type = ptx_type_named(word);
        const bool is_type = type.kind != PTX_NO_TYPE && type.bits <= 64;
        if (is_type && decoder->type.kind == PTX_NO_TYPE)
            decoder->type = type;
        else if (is_type && decoder->source_type.kind == PTX_NO_TYPE)
            decoder->source_type = type;
        else if (decoder->modifier_count < EMU_MAX_MODIFIERS)
            decoder->modifiers[decoder->modifier_count++] = word;
        else
            decoder->failed = true;
        rest = word.start + word.length;
    }
}

static uint64_t weight_of(const EmuDecoder *decoder)
{
    const EmuModule *module = decoder->module;
    for (uint32_t at = decoder->ptx->location; at; at = module->ptx->locations.items[at].inlined_at)
        if (emu_module_file(module, at).in_library)
            return EMU_WEIGHT_ANY + EMU_WEIGHT_LIBRARY;
    return EMU_WEIGHT_ANY;
}

// Fences and releases, and the writes that set a flag whatever it held.
static bool may_signal(const PtxInstruction *ptx)
{
    return ptx_publishes(ptx) || strstr(ptx->opcode, ".exch") || ptx_is_volatile(ptx, "st");
}

static void decode_instruction(EmuDecoder *decoder, const PtxInstruction *ptx)
{
    const EmuText name = {ptx->opcode, strcspn(ptx->opcode, ".")};
    const EmuOpcode *table, *opcode = opcode_named(name, &table);
    decoder->ptx = ptx;
    decoder->first_emitted = decoder->code.count;
    decoder->failed = !opcode;
    read_modifiers(decoder, ptx->opcode + name.length);
    if (may_signal(ptx))
        emu_emit_guarded(decoder, EMU_OP_CONTROL, emu_op_preempt);
    if (opcode)
        opcode->decode(decoder, opcode);
    for (uint32_t pc = decoder->first_emitted; pc < decoder->code.count; pc++) {
        EmuInstruction *instruction = &decoder->code.items[pc];
        instruction->is_async = strstr(ptx->opcode, "async");
        instruction->calculates = !instruction->selects_bits &&
                                  (table == emu_arithmetic_opcodes || emu_text_is(name, "setp"));
    }
    if (decoder->failed || decoder->modifier_count) {
        decoder->code.count = decoder->first_emitted;
        emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_unsupported);
    }
    if (decoder->code.count > decoder->first_emitted)
        emu_last(decoder)->weight = weight_of(decoder);
}

// Until all blocks are decoded, a branch's `immediate` is the rank of its target.
static void decode_block(EmuDecoder *decoder, PtxBlock block, int32_t rank)
{
    const PtxInstruction *instructions = decoder->function->ptx->instructions;
    const bool branches = block.taken != PTX_NO_BLOCK;
    decoder->block_start = &instructions[block.first];
    for (uint32_t i = block.first; i < block.end - branches; i++)
        decode_instruction(decoder, &instructions[i]);

    int32_t onward = block.next;
    if (branches && block.next == PTX_NO_BLOCK) {
        decoder->ptx = &instructions[block.end - 1];
        onward = block.taken;
    } else if (branches) {
        // Whichever successor comes next in rank is reached by falling into it.
        const bool inverted = block.taken == rank + 1;
        decoder->ptx = &instructions[block.end - 1];
        EmuInstruction *branch = emu_emit_guarded(decoder, EMU_OP_BRANCH, NULL);
        branch->guard_negated ^= inverted;
        branch->immediate = inverted ? block.next : block.taken;
        branch->weight = weight_of(decoder);
        onward = inverted ? block.taken : block.next;
    }
    if (onward != PTX_NO_BLOCK && onward != rank + 1)
        emu_emit(decoder, EMU_OP_BRANCH)->immediate = onward;
}

// A latch takes the line of the branch that ends its loop's first block, usually the condition.
static void decode_latch(EmuDecoder *decoder, const PtxFlow *flow, PtxBlock latch)
{
    decoder->ptx = &decoder->function->ptx->instructions[flow->items[latch.next].end - 1];
    EmuInstruction *instruction = emu_emit(decoder, EMU_OP_LATCH);
    instruction->immediate = latch.next;
    instruction->weight = weight_of(decoder);
}

static void decode_blocks(EmuDecoder *decoder)
{
    PtxFlow flow = ptx_rank_blocks(decoder->function->ptx);
    uint32_t *starts = emu_zeroed(flow.count, sizeof *starts);
    for (uint32_t rank = 0; rank < flow.count; rank++) {
        starts[rank] = decoder->code.count;
        if (flow.items[rank].first == flow.items[rank].end)
            decode_latch(decoder, &flow, flow.items[rank]);
        else
            decode_block(decoder, flow.items[rank], (int32_t)rank);
    }
    for (uint32_t pc = 0; pc < decoder->code.count; pc++) {
        EmuInstruction *instruction = &decoder->code.items[pc];
        if (instruction->kind == EMU_OP_BRANCH || instruction->kind == EMU_OP_LATCH)
            instruction->immediate = starts[instruction->immediate];
    }
    free(starts);
    free(flow.items);
}

void emu_decode(EmuModule *module, EmuFunction *function)
{
    const PtxFunction *ptx = function->ptx;
    EmuDecoder decoder = {
        .module = module,
        .function = function,
        .homes = emu_zeroed(ptx->variable_count, sizeof(EmuHome)),
        .holds_frame = emu_zeroed(ptx->register_count, sizeof(bool)),
    };
    for (uint32_t i = 0; i < ptx->register_count; i++)
        emu_temporary(&decoder, emu_width_of(ptx->registers[i]));
    decoder.carry = emu_temporary(&decoder, EMU_BANK_WORD);
    emu_word(&decoder, 0); // Absent operands point at the first constant.

    emu_lay_out_frame(&decoder);
    decode_blocks(&decoder);
    function->code = decoder.code.items;
    function->code_count = decoder.code.count;
    emu_place_registers(function, decoder.widths.items, decoder.widths.count);

    free(decoder.widths.items);
    free(decoder.homes);
    free(decoder.objects.items);
    free(decoder.holds_frame);
    free(decoder.tested);
}
