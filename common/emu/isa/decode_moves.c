// Decodes moves, comparisons and selections.
#include "emu/ir/addresses.h"
#include "emu/isa/decoder.h"

static EmuOperand packed(EmuDecoder *decoder, PtxOperand list)
{
    const PtxType whole = {PTX_BITS, decoder->type.bits},
                  part = {PTX_BITS, whole.bits / list.index};
    EmuOperand value = emu_extended(decoder, emu_value(decoder, list.items[0], part), part);
    if (part.bits == 32)
        return emu_compute(decoder, emu_op_join_words, EMU_BANK_WIDE, value,
                           emu_value(decoder, list.items[1], part), EMU_NO_OPERAND);
    value = emu_fitted(decoder, value, part, emu_width_of(whole));
    for (uint32_t i = 1; i < list.index; i++) {
        EmuOperand next = emu_extended(decoder, emu_value(decoder, list.items[i], part), part);
        next = emu_fitted(decoder, next, part, value.width);
        next = emu_binary(decoder, &emu_op_shl, whole, next, emu_word(decoder, i * part.bits));
        value = emu_binary(decoder, &emu_op_or, whole, value, next);
    }
    return value;
}

static void unpack(EmuDecoder *decoder, PtxOperand list)
{
    const PtxType whole = {PTX_BITS, decoder->type.bits};
    const EmuOperand value = emu_source(decoder, 1, whole);
    for (uint32_t i = 0; i < list.index; i++) {
        const EmuOperand shift = emu_word(decoder, i * whole.bits / list.index);
        const EmuOperand part = emu_binary(decoder, &emu_op_shr, whole, value, shift);
        emu_assign(decoder, emu_target(decoder, list.items[i]),
                   emu_fitted(decoder, part, whole, EMU_BANK_WORD));
    }
}

static bool is_vector(PtxOperand operand)
{
    return operand.kind == PTX_LIST && (operand.index == 2 || operand.index == 4);
}

static void decode_mov(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const PtxOperand to = emu_operand(decoder, 0), from = emu_operand(decoder, 1);
    if (is_vector(to))
        unpack(decoder, to);
    else
        emu_result(decoder,
                   is_vector(from) ? packed(decoder, from) : emu_source(decoder, 1, decoder->type),
                   decoder->type);
}

// Only shared addresses differ from their generic form.
static void decode_cvta(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const bool to_space = emu_take(decoder, "to");
    EmuOperand address = emu_source(decoder, 1, EMU_U64);
    if (emu_take_one(decoder, "shared shared::cta shared::cluster") >= 0)
        address = emu_binary(decoder, to_space ? &emu_op_sub : &emu_op_add, EMU_U64, address,
                             emu_constant(decoder, EMU_BANK_WIDE, EMU_SHARED_BASE));
    else
        decoder->failed |= emu_take_one(decoder, "global local const param") < 0;
    emu_result(decoder, address, EMU_U64);
}

typedef struct {
    const char *name;
    const EmuRowOp *op;
    bool swapped, inverted;
} Comparison;

static const Comparison *take_comparison(EmuDecoder *decoder, PtxType type)
{
    static const Comparison comparisons[] = {
        {"neu", &emu_op_equal, false, true},    {"eq", &emu_op_equal, false, false},
        {"ne", &emu_op_apart, false, false},    {"equ", &emu_op_apart, false, true},
        {"lt", &emu_op_less, false, false},     {"le", &emu_op_less_equal, false, false},
        {"gt", &emu_op_less, true, false},      {"ge", &emu_op_less_equal, true, false},
        {"lo", &emu_op_less, false, false},     {"ls", &emu_op_less_equal, false, false},
        {"hi", &emu_op_less, true, false},      {"hs", &emu_op_less_equal, true, false},
        {"geu", &emu_op_less, false, true},     {"gtu", &emu_op_less_equal, false, true},
        {"leu", &emu_op_less, true, true},      {"ltu", &emu_op_less_equal, true, true},
        {"num", &emu_op_ordered, false, false}, {"nan", &emu_op_ordered, false, true},
    };
    // With no NaNs to think of, "ne" is "neu".
    if (!ptx_is_float(type) && emu_take(decoder, "ne"))
        return comparisons;
    for (size_t i = 0; i < EMU_COUNT_OF(comparisons); i++)
        if (emu_take(decoder, comparisons[i].name))
            return &comparisons[i];
    decoder->failed = true;
    return comparisons;
}

// A source in a form that rows can compare: halves become singles, and .ftz is applied.
static EmuOperand comparable(EmuDecoder *decoder, uint32_t position, PtxType type, int half,
                             bool flush)
{
    EmuOperand value = emu_source(decoder, position, type);
    if (ptx_is_pair(type)) {
        value = emu_binary(decoder, &emu_op_shr, EMU_U32, value, emu_word(decoder, 16 * half));
        type = ptx_element_of(type);
    }
    if (!ptx_is_float(type))
        return emu_extended(decoder, value, type);
    if (flush) {
        value = emu_by_lane(decoder, emu_lane_float, value.width, value, EMU_NO_OPERAND,
                            EMU_NO_OPERAND);
        emu_last(decoder)->type = type;
        emu_last(decoder)->immediate = EMU_FLOAT_KEEP;
        emu_last(decoder)->flush = true;
    }
    return type.bits == 16 ? emu_convert_by_lane(decoder, value, EMU_F32_TYPE, type) : value;
}

// Works out the first `count` results of setp or set. The second is for the upper half of a pair,
// and otherwise for the opposite comparison.
static void compare(EmuDecoder *decoder, PtxType type, int count, EmuOperand *results)
{
    static const EmuRowOp *const joins[] = {&emu_op_and, &emu_op_or, &emu_op_xor};
    const Comparison *comparison = take_comparison(decoder, type);
    const int join = emu_take_one(decoder, "and or xor");
    const bool flush = emu_take(decoder, "ftz"), is_pair = ptx_is_pair(type);
    const PtxType row_type =
        is_pair || (ptx_is_float(type) && type.bits == 16) ? EMU_F32_TYPE : type;
    for (int i = 0; i < count; i++) {
        const EmuOperand a = comparable(decoder, 1 + comparison->swapped, type, i, flush);
        const EmuOperand b = comparable(decoder, 2 - comparison->swapped, type, i, flush);
        results[i] = emu_compute(decoder, emu_row_form(comparison->op, row_type),
                                 EMU_BANK_PREDICATE, a, b, EMU_NO_OPERAND);
        emu_last(decoder)->immediate = comparison->inverted != (i && !is_pair) ? EMU_ALL_LANES : 0;
        if (join >= 0)
            results[i] = emu_binary(decoder, joins[join], EMU_PREDICATE, results[i],
                                    emu_source(decoder, 3, EMU_PREDICATE));
    }
}

static void decode_setp(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const PtxOperand to = emu_operand(decoder, 0);
    const int count = to.kind == PTX_LIST && to.index == 2 ? 2 : 1;
    EmuOperand results[2];
    compare(decoder, decoder->type, count, results);
    for (int i = 0; i < count; i++)
        emu_assign(decoder, emu_target(decoder, count == 2 ? to.items[i] : to), results[i]);
}

static EmuOperand choose(EmuDecoder *decoder, EmuOperand test, EmuOperand yes, EmuOperand no)
{
    EmuCompute *select = yes.width == EMU_BANK_WIDE ? emu_op_select.u64 : emu_op_select.u32;
    const EmuOperand value = emu_compute(decoder, select, yes.width, yes, no, test);
    emu_last(decoder)->selects_bits = true;
    return value;
}

static void decode_set(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const PtxType to = decoder->type;
    const bool is_pair = ptx_is_pair(decoder->source_type);
    const bool is_float = ptx_is_float(to);
    const uint32_t half_truth = !is_float                               ? 0xFFFF
                                : ptx_element_of(to).kind == PTX_BFLOAT ? 0x3F80
                                                                        : 0x3C00;
    const uint32_t truth = is_pair || to.bits == 16 ? half_truth
                           : is_float               ? 0x3F800000
                                                    : UINT32_MAX;
    const EmuOperand zero = emu_word(decoder, 0);
    EmuOperand tests[2];
    compare(decoder, decoder->source_type, is_pair ? 2 : 1, tests);
    EmuOperand value = choose(decoder, tests[0], emu_word(decoder, truth), zero);
    if (is_pair)
        value = emu_binary(decoder, &emu_op_or, EMU_U32, value,
                           choose(decoder, tests[1], emu_word(decoder, truth << 16), zero));
    emu_result(decoder, value, to);
}

// selp, and slct, whose test is that the last source is not negative.
static void decode_select(EmuDecoder *decoder, const EmuOpcode *opcode)
{
    const PtxType type = decoder->type, tested = decoder->source_type;
    const EmuOperand yes = emu_source(decoder, 1, type), no = emu_source(decoder, 2, type);
    const EmuOperand test =
        opcode->rows
            ? emu_compute(decoder, emu_row_form(opcode->rows, tested), EMU_BANK_PREDICATE,
                          emu_word(decoder, 0), emu_source(decoder, 3, tested), EMU_NO_OPERAND)
            : emu_source(decoder, 3, EMU_PREDICATE);
    emu_result(decoder, choose(decoder, test, yes, no), type);
}

static void decode_testp(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    static const int classes[] = {
        EMU_IS_NAN,    EMU_IS_INFINITE, EMU_IS_SUBNORMAL,
        EMU_IS_NORMAL, ~EMU_IS_NAN,     EMU_IS_NORMAL | EMU_IS_SUBNORMAL,
    };
    const int test = emu_take_one(decoder, "notanumber infinite subnormal normal number finite");
    const EmuOperand value =
        emu_by_lane(decoder, emu_lane_classify, EMU_BANK_PREDICATE,
                    emu_source(decoder, 1, decoder->type), EMU_NO_OPERAND, EMU_NO_OPERAND);
    emu_last(decoder)->immediate = test < 0 ? 0 : classes[test];
    emu_result(decoder, value, EMU_PREDICATE);
}

static void decode_isspacep(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    if (emu_take(decoder, "const")) {
        const EmuOperand address = emu_source(decoder, 1, EMU_U64);
        EmuInstruction *test = emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_is_constant);
        test->sources[0] = address;
        test->targets[0] = emu_target(decoder, emu_operand(decoder, 0));
        decoder->failed |= test->targets[0].width != EMU_BANK_PREDICATE;
        return;
    }
    // Global, local and shared addresses lie in that order; each test is for a range.
    const uint64_t starts[] = {0, (uint64_t)EMU_LOCAL_TAG << 60, EMU_SHARED_BASE >> 56 << 56,
                               EMU_PARAMETER_BASE >> 56 << 56};
    const bool in_cluster = emu_take(decoder, "shared::cluster");
    const int space = in_cluster || emu_take(decoder, "shared::cta")
                          ? 2
                          : emu_take_one(decoder, "global local shared");
    if (space < 0) {
        decoder->failed = true;
        return;
    }
    const EmuOperand offset =
        emu_binary(decoder, &emu_op_sub, EMU_U64, emu_source(decoder, 1, EMU_U64),
                   emu_constant(decoder, EMU_BANK_WIDE, starts[space]));
    // The other blocks' shared memory follows the block's own.
    const uint64_t end =
        space == 2 && !in_cluster
            ? EMU_SHARED_BASE + ((uint64_t)decoder->module->window_count << EMU_WINDOW_BITS)
            : starts[space + 1];
    const EmuOperand size = emu_constant(decoder, EMU_BANK_WIDE, end - starts[space]);
    emu_result(
        decoder,
        emu_compute(decoder, emu_op_less.u64, EMU_BANK_PREDICATE, offset, size, EMU_NO_OPERAND),
        EMU_PREDICATE);
}

const EmuOpcode emu_move_opcodes[] = {
    {"mov", .decode = decode_mov},
    {"cvt", .decode = emu_decode_cvt},
    {"cvta", .decode = decode_cvta},
    {"setp", .decode = decode_setp},
    {"set", .decode = decode_set},
    {"selp", .decode = decode_select},
    {"slct", .decode = decode_select, .rows = &emu_op_less_equal},
    {"testp", .decode = decode_testp},
    {"isspacep", .decode = decode_isspacep},
    {0},
};
