// Decodes calls, barriers and the instructions in which a warp's lanes meet.
#include "emu/isa/decoder.h"

// call [(results),] function [, (parameters)] [, prototype]
static void decode_call(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const uint32_t position = emu_operand(decoder, 0).kind == PTX_LIST;
    const EmuOperand callee = emu_source(decoder, position, EMU_U64);
    emu_take(decoder, "uni");
    for (uint32_t i = 0; i < decoder->ptx->operand_count; i++) {
        const PtxOperand list = decoder->ptx->operands[i];
        for (uint32_t j = 0; list.kind == PTX_LIST && j < list.index; j++)
            decoder->failed |= !emu_home_of(decoder, list.items[j]);
    }
    EmuInstruction *call = emu_emit_guarded(decoder, EMU_OP_CONTROL, emu_op_call);
    call->sources[0] = callee;
    call->immediate = decoder->function->call_count++;
}

static void decode_leave(EmuDecoder *decoder, const EmuOpcode *opcode)
{
    const bool ends_thread = opcode->variant || decoder->function->ptx->is_kernel;
    emu_take(decoder, "uni");
    emu_emit_guarded(decoder, EMU_OP_CONTROL, ends_thread ? emu_op_exit : emu_op_return)->leaves =
        true;
}

static void decode_trap(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_trap);
}

// Instructions that only affect timing.
static void decode_hint(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    decoder->modifier_count = 0;
    emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_nothing);
}

static void decode_activemask(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const EmuOperand target = emu_target(decoder, emu_operand(decoder, 0));
    emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_active_mask)->targets[0] = target;
    decoder->failed |= !target.bank;
}

// The member mask is the last PTX operand, and the result may be a pair.
static void emit_collective(EmuDecoder *decoder, EmuExchange *exchange, int mode,
                            PtxType source_type)
{
    const uint32_t count = decoder->ptx->operand_count;
    EmuOperand sources[EMU_MAX_SOURCES] = {emu_source(decoder, count - 1, EMU_U32)};
    for (uint32_t i = 1; i + 1 < count && i < EMU_MAX_SOURCES; i++)
        sources[i] = emu_source(decoder, i, source_type);
    decoder->failed |= mode < 0 || !emu_take(decoder, "sync");

    EmuInstruction *instruction = emu_emit_guarded(decoder, EMU_OP_CONTROL, emu_op_collective);
    memcpy(instruction->sources, sources, sizeof sources);
    instruction->exchange = exchange;
    instruction->immediate = mode;
    const PtxOperand result = exchange ? emu_operand(decoder, 0) : (PtxOperand){0};
    const bool is_pair = result.kind == PTX_LIST && result.index == 2;
    instruction->targets[0] = emu_target(decoder, is_pair ? result.items[0] : result);
    if (is_pair)
        instruction->targets[1] = emu_target(decoder, result.items[1]);
}

static void decode_shfl(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emit_collective(decoder, emu_exchange_shuffle, emu_take_one(decoder, "up down bfly idx"),
                    EMU_U32);
}

static void decode_vote(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emit_collective(decoder, emu_exchange_vote, emu_take_one(decoder, "all any uni ballot"),
                    EMU_PREDICATE);
}

static void decode_match(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emit_collective(decoder, emu_exchange_match, emu_take_one(decoder, "all any"), decoder->type);
}

static void decode_redux(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emit_collective(decoder, emu_exchange_reduce, emu_take_one(decoder, "add min max and or xor"),
                    EMU_U32);
    decoder->failed |= ptx_is_float(decoder->type);
}

static void decode_elect(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    emit_collective(decoder, emu_exchange_elect, 0, EMU_U32);
}

// Its result is only ever a hint.
static void decode_createpolicy(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    decoder->modifier_count = 0;
    emu_result(decoder, emu_constant(decoder, EMU_BANK_WIDE, 0), EMU_U64);
}

// bar[rier].sync number [, threads];  bar[rier].red result, number [, threads], vote
static void decode_barrier(EmuDecoder *decoder, const EmuOpcode *opcode)
{
    if (emu_take(decoder, "warp")) {
        emit_collective(decoder, NULL, 0, EMU_U32);
        return;
    }
    if (emu_take(decoder, "cluster")) {
        emu_decode_cluster_barrier(decoder);
        return;
    }
    uint64_t flags = emu_take(decoder, "aligned") ? EMU_BARRIER_ALIGNED : opcode->variant;
    const int action = emu_take_one(decoder, "sync arrive popc and or");
    const uint32_t reduces = emu_take(decoder, "red");
    emu_take(decoder, "cta");
    if (action > 0)
        flags |= 1u << action;
    decoder->failed |= action < 0;

    EmuOperand sources[3] = {emu_source(decoder, reduces, EMU_U32)};
    if (decoder->ptx->operand_count > 1 + 2 * reduces)
        sources[1] = emu_source(decoder, 1 + reduces, EMU_U32);
    if (reduces)
        sources[2] = emu_source(decoder, decoder->ptx->operand_count - 1, EMU_PREDICATE);
    EmuInstruction *instruction = emu_emit_guarded(decoder, EMU_OP_CONTROL, emu_op_barrier);
    memcpy(instruction->sources, sources, sizeof sources);
    instruction->immediate = flags;
    if (reduces)
        instruction->targets[0] = emu_target(decoder, emu_operand(decoder, 0));
}

const EmuOpcode emu_control_opcodes[] = {
    {"call", .decode = decode_call},
    {"ret", .decode = decode_leave},
    {"exit", .decode = decode_leave, .variant = 1},
    {"trap", .decode = decode_trap},
    {"brkpt", .decode = decode_trap},
    {"nanosleep", .decode = decode_hint},
    {"prefetch", .decode = decode_hint},
    {"prefetchu", .decode = decode_hint},
    {"pmevent", .decode = decode_hint},
    {"setmaxnreg", .decode = decode_hint},
    {"griddepcontrol", .decode = decode_hint},
    {"createpolicy", .decode = decode_createpolicy},
    {"redux", .decode = decode_redux},
    {"elect", .decode = decode_elect},
    {"activemask", .decode = decode_activemask},
    {"shfl", .decode = decode_shfl},
    {"vote", .decode = decode_vote},
    {"match", .decode = decode_match},
    {"bar", .decode = decode_barrier, .variant = EMU_BARRIER_ALIGNED},
    {"barrier", .decode = decode_barrier},
    {0},
};
