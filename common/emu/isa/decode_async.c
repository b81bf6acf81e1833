// Decodes cp.async in all its forms.
#include "emu/isa/async.h"
#include "emu/isa/matrix.h"
#include "emu/isa/tensor_map.h"

static void emit_wait(EmuDecoder *decoder, EmuGroupKind kind, EmuOperand kept)
{
    EmuInstruction *wait = emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_wait_group);
    wait->immediate = kind;
    wait->sources[0] = kept;
}

void emu_decode_group(EmuDecoder *decoder, EmuGroupKind kind)
{
    enum { COMMIT, WAIT, WAIT_FOR_ALL };
    const int action = emu_take_one(decoder, "commit_group wait_group wait_all");
    emu_take(decoder, "read");
    decoder->failed |= action < 0;
    if (action != WAIT)
        emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_commit_group)->immediate = kind;
    if (action != COMMIT)
        emit_wait(decoder, kind,
                  action == WAIT ? emu_source(decoder, 0, EMU_U32) : emu_word(decoder, 0));
}

static EmuInstruction *emit_copy(EmuDecoder *decoder, EmuPerform *perform,
                                 const EmuOperand *sources)
{
    EmuInstruction *copy = emu_emit_guarded(decoder, EMU_OP_PERFORM, perform);
    memcpy(copy->sources, sources, sizeof copy->sources);
    return copy;
}

// [shared], [global], size {, bytes to read | whether to read none} {, cache policy}
static void decode_small_copy(EmuDecoder *decoder)
{
    const uint32_t operands = decoder->ptx->operand_count - emu_take(decoder, "L2::cache_hint");
    const uint64_t bytes = emu_operand(decoder, 2).value;
    EmuOperand sources[EMU_MAX_SOURCES] = {
        emu_source(decoder, 0, EMU_U32), emu_source(decoder, 1, EMU_U64), emu_word(decoder, bytes)};
    if (operands > 3) {
        const PtxOperand limit = emu_operand(decoder, 3);
        if (limit.kind == PTX_REGISTER && emu_target(decoder, limit).width == EMU_BANK_PREDICATE)
            sources[2] =
                emu_compute(decoder, emu_op_select.u32, EMU_BANK_WORD, emu_word(decoder, 0),
                            sources[2], emu_source(decoder, 3, EMU_PREDICATE));
        else
            sources[2] = emu_source(decoder, 3, EMU_U32);
    }
    emu_take_one(decoder, "ca cg");
    emu_take_one(decoder, "L2::64B L2::128B L2::256B");
    emu_take_one(decoder, "shared shared::cta");
    decoder->failed |= !emu_take(decoder, "global") || (bytes != 4 && bytes != 8 && bytes != 16);
    emit_copy(decoder, emu_op_copy_async, sources)->immediate = bytes;
}

// Unless told not to, it first adds the arrival that it will make to those pending.
static void decode_arrival(EmuDecoder *decoder)
{
    const PtxType type = emu_take_space(decoder) == PTX_SHARED ? EMU_U32 : EMU_U64;
    const EmuOperand sources[EMU_MAX_SOURCES] = {emu_source(decoder, 0, type)};
    decoder->failed |= !emu_take(decoder, "arrive");
    if (!emu_take(decoder, "noinc"))
        emu_emit_mbarrier_update(decoder, sources[0], EMU_RELAXED, emu_word(decoder, UINT32_MAX),
                                 emu_word(decoder, 0));
    emit_copy(decoder, emu_op_copies_arrive, sources);
}

// The mask of the ranks that a multicast goes to; absent for any other copy.
static EmuOperand take_ranks(EmuDecoder *decoder, uint32_t position)
{
    return emu_take(decoder, "multicast::cluster")
               ? emu_source(decoder, position, (PtxType){PTX_UNSIGNED, 16})
               : EMU_NO_OPERAND;
}

// [shared], [map, {coordinates}], [mbarrier] {, ranks};  or to store, [map, {coordinates}],
// [shared]
static void decode_tensor_copy(EmuDecoder *decoder, bool loads)
{
    const uint32_t rank = 1 + emu_take_one(decoder, "1d 2d 3d 4d 5d");
    const PtxOperand tensor = emu_operand(decoder, loads);
    emu_take(decoder, "tile");
    decoder->failed |= emu_item_count(tensor) != 2 || emu_item_count(emu_item(tensor, 1)) != rank;
    if (decoder->failed)
        return;
    emu_move_to_rows(decoder, emu_item(tensor, 1), 0);
    const EmuOperand sources[EMU_MAX_SOURCES] = {
        emu_source(decoder, !loads, EMU_U32), emu_value(decoder, emu_item(tensor, 0), EMU_U64),
        EMU_NO_OPERAND, loads ? emu_source(decoder, 2, EMU_U32) : EMU_NO_OPERAND,
        take_ranks(decoder, 3)};
    emit_copy(decoder, emu_op_copy_tensor, sources)->immediate = rank;
}

// [target], [source], size {, [mbarrier] {, ranks}}
static void decode_bulk_copy(EmuDecoder *decoder)
{
    const bool loads = emu_take(decoder, "mbarrier::complete_tx::bytes");
    emu_take(decoder, "L2::cache_hint");
    const bool from_global = emu_take(decoder, "global") && loads;
    if (loads && !from_global)
        decoder->failed |= !emu_take(decoder, "shared::cta");
    decoder->failed |= (!loads && !emu_take(decoder, "bulk_group")) ||
                       emu_take_one(decoder, "shared::cta shared::cluster") < 0;
    if (emu_take(decoder, "tensor")) {
        decode_tensor_copy(decoder, loads);
        return;
    }
    const EmuOperand sources[EMU_MAX_SOURCES] = {
        emu_source(decoder, 0, loads ? EMU_U32 : EMU_U64),
        emu_source(decoder, 1, from_global ? EMU_U64 : EMU_U32), emu_source(decoder, 2, EMU_U32),
        loads ? emu_source(decoder, 3, EMU_U32) : EMU_NO_OPERAND, take_ranks(decoder, 4)};
    emit_copy(decoder, emu_op_copy_bulk, sources);
}

static void decode_cp(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const bool is_bulk = emu_take(decoder, "bulk");
    decoder->failed |= !emu_take(decoder, "async");
    if (emu_take(decoder, "prefetch")) {
        decoder->modifier_count = 0;
        emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_nothing);
    } else if (emu_take(decoder, "mbarrier")) {
        decode_arrival(decoder);
    } else if (decoder->ptx->operand_count < 2) {
        emu_decode_group(decoder, is_bulk ? EMU_BULK_GROUPS : EMU_COPY_GROUPS);
    } else if (is_bulk) {
        decode_bulk_copy(decoder);
    } else {
        decode_small_copy(decoder);
    }
}

const EmuOpcode emu_async_opcodes[] = {
    {"cp", .decode = decode_cp},
    {"mbarrier", .decode = emu_decode_mbarrier},
    {0},
};
