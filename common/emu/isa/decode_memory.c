// Decodes loads, stores, atomics and fences. A call's parameters live in registers, so loads and
// stores of those become moves.
#include "emu/isa/async.h"
#include "emu/ptx/polls.h"
#include "emu/ptx/updates.h"

static EmuScope take_scope(EmuDecoder *decoder)
{
    emu_take(decoder, "cluster");
    const int scope = emu_take_one(decoder, "cta gpu sys");
    return scope < 0 ? EMU_SCOPE_DEVICE : (EmuScope)scope;
}

// Adds an access with its address, order and scope.
static EmuInstruction *emit_access(EmuDecoder *decoder, EmuPerform *perform, PtxSpace space,
                                   PtxOperand address)
{
    const uint64_t offset = address.value;
    address.value = 0;
    const EmuOperand base = emu_value(decoder, address, space == PTX_SHARED ? EMU_U32 : EMU_U64);
    const int order = emu_take_one(decoder, "weak volatile relaxed acquire release acq_rel");
    EmuInstruction *instruction = emu_emit_guarded(decoder, EMU_OP_PERFORM, perform);
    instruction->sources[0] = base;
    instruction->immediate = offset;
    instruction->elements = 1;
    instruction->order = order >= 0 ? order : perform == emu_op_atomic ? EMU_RELAXED : EMU_PLAIN;
    instruction->scope = take_scope(decoder);

    // Hints to the caches change nothing that a program can see.
    while (emu_take_one(decoder, "nc ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged "
                                 "L1::evict_first L1::evict_last L1::no_allocate L2::64B L2::128B "
                                 "L2::256B L2::cache_hint") >= 0)
        continue;
    if (address.kind == PTX_VARIABLE && space == PTX_GENERIC)
        decoder->failed |= decoder->module->ptx->variables.items[address.index].space == PTX_SHARED;
    decoder->failed |= decoder->type.bits < 8;
    return instruction;
}

// The registers of a scalar or vector access. Returns how many.
static uint32_t take_elements(EmuDecoder *decoder, PtxOperand operand, PtxOperand *elements)
{
    const uint32_t count = 1u << (1 + emu_take_one(decoder, "v2 v4"));
    const bool is_list = operand.kind == PTX_LIST;
    if (count != (is_list ? operand.index : 1) || count * decoder->type.bits > 128) {
        decoder->failed = true;
        return 0;
    }
    memcpy(elements, is_list ? operand.items : &operand, count * sizeof *elements);
    return count;
}

// The register that holds byte `offset` of a parameter.
static EmuOperand parameter_word(EmuDecoder *decoder, PtxOperand parameter, uint64_t offset)
{
    EmuOperand word = emu_home_of(decoder, parameter)->first_word;
    word.at += offset / 4 * emu_row_bytes(EMU_BANK_WORD);
    decoder->failed |=
        !word.bank || offset >= decoder->module->ptx->variables.items[parameter.index].bytes;
    return word;
}

static EmuOperand kernel_parameter(EmuDecoder *decoder, PtxOperand parameter, uint64_t offset)
{
    const EmuOperand value = emu_temporary(decoder, emu_width_of(decoder->type));
    EmuInstruction *instruction = emu_emit(decoder, EMU_OP_PERFORM);
    instruction->perform = emu_op_kernel_parameter;
    instruction->immediate = emu_home_of(decoder, parameter)->offset + offset;
    instruction->targets[0] = value;
    decoder->failed |= offset >= decoder->module->ptx->variables.items[parameter.index].bytes;
    return value;
}

static EmuOperand read_parameter(EmuDecoder *decoder, PtxOperand parameter, uint64_t offset)
{
    if (!emu_home_of(decoder, parameter)->first_word.bank)
        return kernel_parameter(decoder, parameter, offset);
    EmuOperand value = parameter_word(decoder, parameter, offset);
    if (decoder->type.bits == 64)
        return emu_compute(decoder, emu_op_join_words, EMU_BANK_WIDE, value,
                           parameter_word(decoder, parameter, offset + 4), EMU_NO_OPERAND);
    if (offset % 4)
        value = emu_binary(decoder, &emu_op_shr, EMU_U32, value, emu_word(decoder, offset % 4 * 8));
    return emu_extended(
        decoder, value,
        (PtxType){decoder->type.kind == PTX_SIGNED ? PTX_SIGNED : PTX_BITS, decoder->type.bits});
}

static void write_parameter(EmuDecoder *decoder, PtxOperand parameter, uint64_t offset,
                            EmuOperand value)
{
    const EmuOperand word = parameter_word(decoder, parameter, offset);
    const PtxType type = {PTX_BITS, decoder->type.bits};
    if (type.bits == 64) {
        emu_assign(decoder, parameter_word(decoder, parameter, offset + 4),
                   emu_compute(decoder, emu_op_high_word, EMU_BANK_WORD, value, EMU_NO_OPERAND,
                               EMU_NO_OPERAND));
        value = emu_fitted(decoder, value, type, EMU_BANK_WORD);
    } else if (type.bits < 32) {
        // The first byte clears the whole word, so that no stale value lingers in the padding.
        const EmuOperand rest = offset % 4 ? word : emu_word(decoder, 0);
        const EmuOperand start = emu_word(decoder, offset % 4 * 8);
        value = emu_by_lane(decoder, emu_lane_bfi, EMU_BANK_WORD, value, rest, start);
        emu_last(decoder)->sources[3] = emu_word(decoder, type.bits);
        emu_last(decoder)->type = EMU_U32;
    }
    emu_assign(decoder, word, value);
}

static bool is_tested(EmuDecoder *decoder, PtxOperand registers)
{
    if (!decoder->tested)
        decoder->tested = ptx_tested_registers(decoder->function->ptx);
    return ptx_is_tested(decoder->tested, registers);
}

static void decode_ld(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const PtxSpace space = emu_take_space(decoder);
    const PtxOperand address = emu_operand(decoder, 1);
    PtxOperand elements[EMU_MAX_TARGETS];
    const uint32_t count = take_elements(decoder, emu_operand(decoder, 0), elements);
    if (space == PTX_PARAM && emu_home_of(decoder, address)) {
        for (uint32_t i = 0; i < count; i++) {
            const EmuOperand target = emu_target(decoder, elements[i]);
            const EmuOperand value =
                read_parameter(decoder, address, address.value + i * decoder->type.bits / 8);
            if (target.bank)
                emu_assign(decoder, target,
                           emu_fitted(decoder, value, decoder->type, target.width));
        }
        return;
    }
    EmuInstruction *load = emit_access(decoder, emu_op_load, space, address);
    load->elements = count;
    load->may_be_data = load->order == EMU_VOLATILE && !is_tested(decoder, emu_operand(decoder, 0));
    for (uint32_t i = 0; i < count; i++) {
        load->targets[i] = emu_target(decoder, elements[i]);
        decoder->failed |=
            load->targets[i].bank && load->targets[i].width < emu_width_of(load->type);
    }
}

static void decode_st(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const PtxSpace space = emu_take_space(decoder);
    const PtxOperand address = emu_operand(decoder, 0);
    PtxOperand elements[EMU_MAX_TARGETS];
    EmuOperand values[EMU_MAX_TARGETS];
    const uint32_t count = take_elements(decoder, emu_operand(decoder, 1), elements);
    for (uint32_t i = 0; i < count; i++)
        values[i] = emu_value(decoder, elements[i], decoder->type);
    if (space == PTX_PARAM && emu_home_of(decoder, address)) {
        for (uint32_t i = 0; i < count; i++)
            write_parameter(decoder, address, address.value + i * decoder->type.bits / 8,
                            values[i]);
        return;
    }
    EmuInstruction *store = emit_access(decoder, emu_op_store, space, address);
    store->elements = count;
    store->may_be_data = store->order == EMU_VOLATILE;
    store->updates = ptx_is_volatile_update(decoder->block_start, decoder->ptx);
    memcpy(store->sources + 1, values, count * sizeof *values);
    if (emu_take(decoder, "async"))
        emu_decode_completion(decoder, count * decoder->type.bits / 8);
}

// Each element of a vector is an atomic of its own. The first has just been emitted.
static void add_later_elements(EmuDecoder *decoder, const EmuOperand *values, PtxOperand results,
                               uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        EmuInstruction next = *emu_last(decoder);
        next.immediate += decoder->type.bits / 8;
        next.sources[1] = values[i];
        next.targets[0] = emu_target(decoder, emu_item(results, i));
        *emu_emit(decoder, EMU_OP_PERFORM) = next;
    }
}

// atom, and red, which has no result; `variant` is the position of the address.
static void decode_atomic(EmuDecoder *decoder, const EmuOpcode *opcode)
{
    static EmuLaneCompute *const operations[] = {
        emu_atomic_add, emu_atomic_inc, emu_atomic_dec, emu_atomic_min,  emu_atomic_max,
        emu_atomic_and, emu_atomic_or,  emu_atomic_xor, emu_atomic_exch, emu_atomic_cas,
    };
    const int operation = emu_take_one(decoder, "add inc dec min max and or xor exch cas");
    if (operation < 0) {
        decoder->failed = true;
        return;
    }
    const uint32_t first = opcode->variant;
    PtxOperand elements[EMU_MAX_TARGETS];
    EmuOperand values[EMU_MAX_TARGETS] = {0};
    const uint32_t count = take_elements(decoder, emu_operand(decoder, first + 1), elements);
    for (uint32_t i = 0; i < count; i++)
        values[i] = emu_value(decoder, elements[i], decoder->type);
    const PtxOperand results = first ? emu_operand(decoder, 0) : (PtxOperand){0};
    const EmuOperand c = operations[operation] == emu_atomic_cas
                             ? emu_source(decoder, first + 2, decoder->type)
                             : EMU_NO_OPERAND;
    const PtxSpace space = emu_take_space(decoder);
    EmuInstruction *atomic =
        emit_access(decoder, emu_op_atomic, space, emu_operand(decoder, first));
    atomic->lane_compute = operations[operation];
    atomic->sources[1] = values[0];
    atomic->sources[2] = c;
    atomic->flush = !emu_take(decoder, "noftz") && decoder->type.bits == 32 && space != PTX_SHARED;
    atomic->targets[0] = emu_target(decoder, emu_item(results, 0));
    add_later_elements(decoder, values, results, count);
    if (emu_take(decoder, "async"))
        emu_decode_completion(decoder, decoder->type.bits / 8);
}

static void decode_fence(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    // These order what is done here in order anyway, so they matter only to the checks.
    if (emu_take(decoder, "proxy")) {
        const bool is_async =
            emu_take_one(decoder, "async async::generic") >= 0 && !emu_take(decoder, "global");
        decoder->modifier_count = 0;
        emu_emit_guarded(decoder, EMU_OP_PERFORM, is_async ? emu_op_async_fence : emu_op_nothing)
            ->immediate = EMU_PROXY_FENCE;
        return;
    }
    // Those that are restricted to some accesses are taken to order all.
    emu_take_one(decoder,
                 "mbarrier_init sync_restrict::shared::cta sync_restrict::shared::cluster");
    emu_take_one(decoder, "sc acq_rel acquire release");
    emu_take(decoder, "gl");
    emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_fence)->scope = take_scope(decoder);
}

const EmuOpcode emu_memory_opcodes[] = {
    {"ld", .decode = decode_ld},        {"ldu", .decode = decode_ld},
    {"st", .decode = decode_st},        {"atom", .decode = decode_atomic, .variant = 1},
    {"red", .decode = decode_atomic},   {"fence", .decode = decode_fence},
    {"membar", .decode = decode_fence}, {0},
};
