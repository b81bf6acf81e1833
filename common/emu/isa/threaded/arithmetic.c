// Handlers for the common computations; ops_rows.c has the definitions that they must agree with.
// Each writes all 32 lanes. A word result is also left in the accumulator, which other results
// leave alone.
#include "emu/isa/threaded/vectors.h"

// Only some forms use the accumulator, or each of the stacks.
#pragma GCC diagnostic ignored "-Wunused-parameter"

// The ways to get a word source.
#define FROM_ROW(which) load_words(words + op->rows[which])
#define FROM_CONSTANT(which) splat_words(op->rows[which])
#define FROM_HELD(which) HELD

#define FINISH_WORDS(result)                                                                       \
    store_words(words + op->rows[EMU_TARGET], result);                                             \
    return NEXT(result)

// Processors differ in the NaN that they produce; the device has just one.
static __attribute__((noinline)) HANDLER(mend_nans)
{
    Words result = HELD;
    EACH_PART(i)
    {
        const F32 value = (F32)result.part[i];
        result.part[i] = choose((U32)(value != value), splat(INT32_MAX), result.part[i]);
    }
    FINISH_WORDS(result);
}

EMU_INLINE bool has_nan(Words result)
{
#if EMU_VECTOR_BYTES == 32
    const __m256 low = _mm256_cmp_ps((F32)result.part[0], (F32)result.part[1], _CMP_UNORD_Q);
    const __m256 high = _mm256_cmp_ps((F32)result.part[2], (F32)result.part[3], _CMP_UNORD_Q);
    return part_bits(_mm256_or_ps(low, high));
#else
    S32 nans = {0};
    EACH_PART(i) nans |= (F32)result.part[i] != (F32)result.part[i];
    return any_set(nans);
#endif
}

#define FINISH_FLOATS(result)                                                                      \
    if (__builtin_expect(has_nan(result), 0))                                                      \
        return CALL(mend_nans, op, result);                                                        \
    FINISH_WORDS(result)

// Some comparisons are others with the result inverted.
#define FINISH_TEST(result)                                                                        \
    uint32_t bits = 0;                                                                             \
    EACH_PART(i) bits |= part_bits((S32)(result).part[i]) << i * PART_LANES;                       \
    *(uint32_t *)(predicates + op->rows[EMU_TARGET]) = bits ^ op->rows[EMU_EXTRA];                 \
    return NEXT(HELD)

// One form of a computation on words. In the expression, a, b and c are parts of the sources.
#define FORM(name, finish, Type, expression, get_a, get_b, get_c)                                  \
    static HANDLER(name)                                                                           \
    {                                                                                              \
        const Words first = get_a(EMU_A), second = get_b(EMU_B), third = get_c(EMU_C);             \
        Words result;                                                                              \
        EACH_PART(i)                                                                               \
        {                                                                                          \
            const Type a = (Type)first.part[i], b EMU_UNUSED = (Type)second.part[i],               \
                       c EMU_UNUSED = (Type)third.part[i];                                         \
            result.part[i] = (U32)(expression);                                                    \
        }                                                                                          \
        finish(result);                                                                            \
    }

#define UNARY(name, ...)                                                                           \
    FORM(name##_r, __VA_ARGS__, FROM_ROW, FROM_HELD, FROM_HELD)                                    \
    FORM(name##_h, __VA_ARGS__, FROM_HELD, FROM_HELD, FROM_HELD)                                   \
    static const EmuHandler name[EMU_FORMS] = {ENTRY(name##_r), ENTRY(name##_h)}

#define FOUR_FORMS(name, get_c, ...)                                                               \
    FORM(name##_rr, __VA_ARGS__, FROM_ROW, FROM_ROW, get_c)                                        \
    FORM(name##_hr, __VA_ARGS__, FROM_HELD, FROM_ROW, get_c)                                       \
    FORM(name##_rk, __VA_ARGS__, FROM_ROW, FROM_CONSTANT, get_c)                                   \
    FORM(name##_hk, __VA_ARGS__, FROM_HELD, FROM_CONSTANT, get_c)
#define FOUR_ENTRIES(name) ENTRY(name##_rr), ENTRY(name##_hr), ENTRY(name##_rk), ENTRY(name##_hk)

#define BINARY(name, ...)                                                                          \
    FOUR_FORMS(name, FROM_HELD, __VA_ARGS__)                                                       \
    static const EmuHandler name[EMU_FORMS] = {FOUR_ENTRIES(name)}

// Processors shift all lanes by one count more quickly.
#define COUNT (op->rows[EMU_B] & 31)
#define COUNT_FITS (-(uint32_t)(op->rows[EMU_B] < 32))
#define SHIFT(name, by_row, by_constant)                                                           \
    FORM(name##_rr, FINISH_WORDS, U32, by_row, FROM_ROW, FROM_ROW, FROM_HELD)                      \
    FORM(name##_hr, FINISH_WORDS, U32, by_row, FROM_HELD, FROM_ROW, FROM_HELD)                     \
    FORM(name##_rk, FINISH_WORDS, U32, by_constant, FROM_ROW, FROM_HELD, FROM_HELD)                \
    FORM(name##_hk, FINISH_WORDS, U32, by_constant, FROM_HELD, FROM_HELD, FROM_HELD)               \
    static const EmuHandler name[EMU_FORMS] = {FOUR_ENTRIES(name)}

#define TERNARY(name, ...)                                                                         \
    FOUR_FORMS(name##_r, FROM_ROW, __VA_ARGS__)                                                    \
    FOUR_FORMS(name##_k, FROM_CONSTANT, __VA_ARGS__)                                               \
    FORM(name##_h_rr, __VA_ARGS__, FROM_ROW, FROM_ROW, FROM_HELD)                                  \
    FORM(name##_h_rk, __VA_ARGS__, FROM_ROW, FROM_CONSTANT, FROM_HELD)                             \
    static const EmuHandler name[EMU_FORMS] = {FOUR_ENTRIES(name##_r), FOUR_ENTRIES(name##_k),     \
                                               ENTRY(name##_h_rr), NULL, ENTRY(name##_h_rk)}

// A NaN gives way to a number, and -0 is less than +0.
EMU_INLINE U32 smaller(F32 a, F32 b)
{
    const U32 least = choose((U32)((b < a) | (a != a)), (U32)b, (U32)a);
    return least | ((U32)(a == b) & (U32)b);
}

EMU_INLINE U32 larger(F32 a, F32 b)
{
    const U32 most = choose((U32)((b > a) | (a != a)), (U32)b, (U32)a);
    return most & ((U32)(a != b) | (U32)b);
}

#define CHOSEN lane_mask(*(const uint32_t *)(predicates + op->rows[EMU_C]), i)

// clang-format off
UNARY(copy, FINISH_WORDS, U32, a);
UNARY(signed_to_single, FINISH_WORDS, S32, __builtin_convertvector(a, F32));
UNARY(unsigned_to_single, FINISH_WORDS, U32, __builtin_convertvector(a, F32));
UNARY(root, FINISH_FLOATS, F32, square_root(a));

BINARY(add, FINISH_WORDS, U32, a + b);
BINARY(subtract, FINISH_WORDS, U32, a - b);
BINARY(multiply, FINISH_WORDS, U32, a * b);
BINARY(bits_and, FINISH_WORDS, U32, a & b);
BINARY(bits_or, FINISH_WORDS, U32, a | b);
BINARY(bits_xor, FINISH_WORDS, U32, a ^ b);
// A count past the width shifts everything out.
SHIFT(shift_left, a << (b & 31) & (U32)(b >> 5 == 0), a << COUNT & COUNT_FITS);
SHIFT(shift_right, a >> (b & 31) & (U32)(b >> 5 == 0), a >> COUNT & COUNT_FITS);
SHIFT(shift_signed, (S32)a >> (S32)((b | (U32)(b >> 5 != 0)) & 31), (S32)a >> (COUNT | (~COUNT_FITS & 31)));
BINARY(min_unsigned, FINISH_WORDS, U32, choose((U32)(a < b), a, b));
BINARY(max_unsigned, FINISH_WORDS, U32, choose((U32)(a < b), b, a));
BINARY(min_signed, FINISH_WORDS, S32, choose((U32)(a < b), (U32)a, (U32)b));
BINARY(max_signed, FINISH_WORDS, S32, choose((U32)(a < b), (U32)b, (U32)a));
BINARY(pick, FINISH_WORDS, U32, choose(CHOSEN, a, b));
BINARY(pick_other, FINISH_WORDS, U32, choose(CHOSEN, b, a));
TERNARY(multiply_add, FINISH_WORDS, U32, a * b + c);

BINARY(add_single, FINISH_FLOATS, F32, a + b);
BINARY(subtract_single, FINISH_FLOATS, F32, a - b);
BINARY(subtract_single_from, FINISH_FLOATS, F32, b - a);
BINARY(multiply_single, FINISH_FLOATS, F32, a * b);
BINARY(divide_single, FINISH_FLOATS, F32, a / b);
BINARY(min_single, FINISH_FLOATS, F32, smaller(a, b));
BINARY(max_single, FINISH_FLOATS, F32, larger(a, b));
TERNARY(multiply_add_single, FINISH_FLOATS, F32, fused(a, b, c));

BINARY(equal, FINISH_TEST, U32, a == b);
BINARY(equal_single, FINISH_TEST, F32, a == b);
BINARY(apart_single, FINISH_TEST, F32, (a < b) | (a > b));

#define ORDERINGS(name, Type)                                                                      \
    BINARY(less_##name, FINISH_TEST, Type, a < b);                                                 \
    BINARY(more_##name, FINISH_TEST, Type, a > b);                                                 \
    BINARY(at_most_##name, FINISH_TEST, Type, a <= b);                                             \
    BINARY(at_least_##name, FINISH_TEST, Type, a >= b)
ORDERINGS(unsigned, U32);
ORDERINGS(signed, S32);
ORDERINGS(single, F32);
// clang-format on

// The rest work from row to row, in loops that the compiler turns into vector code. A result that
// is also a source is the very same row, so lanes never depend on each other.
#ifdef __clang__
#define EACH_LANE _Pragma("clang loop vectorize(assume_safety)") for (int i = 0; i < 32; i++)
#else
#define EACH_LANE _Pragma("GCC ivdep") for (int i = 0; i < 32; i++)
#endif

#define ROW(Type, stack, which)                                                                    \
    ((Type *)__builtin_assume_aligned((stack) + op->rows[which], EMU_VECTOR_BYTES))

#define WIDE_FORM(name, Source, stack, second, expression)                                         \
    static HANDLER(name)                                                                           \
    {                                                                                              \
        const Source *first = ROW(Source, stack, EMU_A);                                           \
        const Source *other EMU_UNUSED = ROW(Source, stack, EMU_B);                                \
        const Source constant EMU_UNUSED = (Source)op->immediate;                                  \
        uint64_t *result = ROW(uint64_t, wides, EMU_TARGET);                                       \
        EACH_LANE                                                                                  \
        {                                                                                          \
            const Source a = first[i], b EMU_UNUSED = second;                                      \
            result[i] = (expression);                                                              \
        }                                                                                          \
        return NEXT(HELD);                                                                         \
    }
#define WIDE(name, Source, stack, expression)                                                      \
    WIDE_FORM(name##_rr, Source, stack, other[i], expression)                                      \
    WIDE_FORM(name##_rk, Source, stack, constant, expression)                                      \
    static const EmuHandler name[EMU_FORMS] = {ENTRY(name##_rr), NULL, ENTRY(name##_rk)}
#define WIDE_UNARY(name, Source, stack)                                                            \
    WIDE_FORM(name##_r, Source, stack, 0, a)                                                       \
    static const EmuHandler name[EMU_FORMS] = {ENTRY(name##_r)}
// Only by a constant count, which is how addresses are made.
#define WIDE_SHIFT(name, expression)                                                               \
    WIDE_FORM(name##_rk, uint64_t, wides, constant, expression)                                    \
    static const EmuHandler name[EMU_FORMS] = {[EMU_B_CONSTANT] = ENTRY(name##_rk)}

// clang-format off
WIDE_UNARY(copy_wide, uint64_t, wides);
WIDE_UNARY(widen_unsigned, uint32_t, words);
WIDE_UNARY(widen_signed, int32_t, words);
WIDE(add_wide, uint64_t, wides, a + b);
WIDE(subtract_wide, uint64_t, wides, a - b);
WIDE(and_wide, uint64_t, wides, a & b);
WIDE(or_wide, uint64_t, wides, a | b);
WIDE(multiply_wide, uint64_t, wides, a * b);
WIDE(product_unsigned, uint32_t, words, (uint64_t)a * b);
WIDE(product_signed, int32_t, words, (int64_t)a * b);
WIDE(join_words, uint32_t, words, (uint64_t)b << 32 | a);
WIDE_SHIFT(shift_wide_left, a << (b & 63) & -(uint64_t)(b < 64));
WIDE_SHIFT(shift_wide_right, a >> (b & 63) & -(uint64_t)(b < 64));
WIDE_FORM(single_to_double_r, float, words, 0, emu_double_bits(a))
WIDE_FORM(multiply_add_double_rrr, double, wides, other[i], emu_double_bits(fma(a, b, ROW(double, wides, EMU_C)[i])))
static const EmuHandler single_to_double[EMU_FORMS] = {ENTRY(single_to_double_r)};
static const EmuHandler multiply_add_double[EMU_FORMS] = {ENTRY(multiply_add_double_rrr)};
WIDE_FORM(scale_unsigned, uint32_t, words, constant, (uint64_t)a << b)
WIDE_FORM(scale_signed, int32_t, words, constant, (uint64_t)(int64_t)a << b)
// clang-format on

#define HALF_OF_WIDE(name, shift)                                                                  \
    static HANDLER(name##_r)                                                                       \
    {                                                                                              \
        const U64 *first = ROW(U64, wides, EMU_A);                                                 \
        Words result;                                                                              \
        EACH_PART(i)                                                                               \
        result.part[i] = low_words(first[2 * i] >> (shift), first[2 * i + 1] >> (shift));          \
        FINISH_WORDS(result);                                                                      \
    }                                                                                              \
    static const EmuHandler name[EMU_FORMS] = {ENTRY(name##_r)}

HALF_OF_WIDE(low_word, 0);
HALF_OF_WIDE(high_word, 32);

#define PREDICATE(which) (*(uint32_t *)(predicates + op->rows[which]))
#define LOGIC(name, operator)                                                                      \
    static HANDLER(name##_rr)                                                                      \
    {                                                                                              \
        PREDICATE(EMU_TARGET) = PREDICATE(EMU_A) operator PREDICATE(EMU_B);                        \
        return NEXT(HELD);                                                                         \
    }                                                                                              \
    static HANDLER(name##_rk)                                                                      \
    {                                                                                              \
        PREDICATE(EMU_TARGET) = PREDICATE(EMU_A) operator op->rows[EMU_B];                         \
        return NEXT(HELD);                                                                         \
    }                                                                                              \
    static const EmuHandler name[EMU_FORMS] = {ENTRY(name##_rr), NULL, ENTRY(name##_rk)}

LOGIC(both, &);
LOGIC(either, |);
LOGIC(just_one, ^);

static HANDLER(copy_predicate_r)
{
    PREDICATE(EMU_TARGET) = PREDICATE(EMU_A);
    return NEXT(HELD);
}

static const EmuHandler copy_predicate[EMU_FORMS] = {ENTRY(copy_predicate_r)};

static HANDLER(fill_predicate)
{
    PREDICATE(EMU_TARGET) = op->immediate;
    return NEXT(HELD);
}

static HANDLER(blend_predicate)
{
    PREDICATE(EMU_TARGET) ^= (PREDICATE(EMU_TARGET) ^ PREDICATE(EMU_A)) & lanes;
    return NEXT(HELD);
}

// Row A was computed by the op before, and so is in the accumulator.
static HANDLER(blend_word)
{
    blend_words(words + op->rows[EMU_TARGET], HELD, lanes);
    return NEXT(HELD);
}

static HANDLER(blend_wide)
{
    U32 *target = ROW(U32, wides, EMU_TARGET);
    const U32 *first = ROW(U32, wides, EMU_A);
    _Pragma("GCC unroll 16") for (int i = 0; i < 2 * PARTS; i++)
    {
        const U32 bits = splat(1) << (lane_numbers(i) >> 1);
        target[i] = choose((U32)((splat(lanes) & bits) == bits), first[i], target[i]);
    }
    return NEXT(HELD);
}

#define WORD_FILL(name, value)                                                                     \
    static HANDLER(name)                                                                           \
    {                                                                                              \
        const Words result = splat_words(value);                                                   \
        FINISH_WORDS(result);                                                                      \
    }
#define WIDE_FILL(name, value)                                                                     \
    static HANDLER(name)                                                                           \
    {                                                                                              \
        uint64_t *result = ROW(uint64_t, wides, EMU_TARGET);                                       \
        const uint64_t each = (value);                                                             \
        EACH_LANE result[i] = each;                                                                \
        return NEXT(HELD);                                                                         \
    }

// `immediate` is an offset into the parameters or the launch, or an axis.
WORD_FILL(fill_word, op->immediate)
WIDE_FILL(fill_wide, op->immediate)
WORD_FILL(parameter_word,
          emu_read_element(step->grid->launch->parameters + op->immediate, 4, false))
WIDE_FILL(parameter_wide,
          emu_read_element(step->grid->launch->parameters + op->immediate, 8, false))
WORD_FILL(launch_size,
          emu_read_element((const uint8_t *)step->grid->launch + op->immediate, 4, false))
WORD_FILL(block_id, step->block->id[op->immediate])

static HANDLER(thread_id)
{
    const uint32_t *ids = step->grid->thread_ids[op->immediate];
    Words result;
    EACH_PART(i) result.part[i] = ((const Unaligned *)ids)[step->warp->index * PARTS + i];
    FINISH_WORDS(result);
}

static EmuCompute *const halves[] = {emu_op_low_word, emu_op_high_word, emu_op_join_words};

static const EmuComputeHandlers computations[] = {
    {&emu_op_copy.u32, copy, NULL},
    {&emu_op_copy.u64, copy_wide, NULL},
    {&emu_op_copy.predicate, copy_predicate, NULL},
    {&emu_op_add.u32, add, add},
    {&emu_op_add.u64, add_wide, add_wide},
    {&emu_op_add.f32, add_single, add_single},
    {&emu_op_mad.u32, multiply_add, multiply_add},
    {&emu_op_mad.f32, multiply_add_single, multiply_add_single},
    {&emu_op_mad.f64, multiply_add_double, NULL},
    {&emu_op_sub.u32, subtract, NULL},
    {&emu_op_sub.u64, subtract_wide, NULL},
    {&emu_op_sub.f32, subtract_single, subtract_single_from},
    {&emu_op_mul.u32, multiply, multiply},
    {&emu_op_mul.u64, multiply_wide, multiply_wide},
    {&emu_op_mul.f32, multiply_single, multiply_single},
    {&emu_op_mul_wide.u32, product_unsigned, product_unsigned},
    {&emu_op_mul_wide.s32, product_signed, product_signed},
    {&emu_op_div.f32, divide_single, NULL},
    {&emu_op_sqrt.f32, root, NULL},
    {&emu_op_and.u32, bits_and, bits_and},
    {&emu_op_and.u64, and_wide, and_wide},
    {&emu_op_and.predicate, both, both},
    {&emu_op_or.u32, bits_or, bits_or},
    {&emu_op_or.u64, or_wide, or_wide},
    {&emu_op_or.predicate, either, either},
    {&emu_op_xor.u32, bits_xor, bits_xor},
    {&emu_op_xor.predicate, just_one, just_one},
    {&emu_op_shl.u32, shift_left, NULL},
    {&emu_op_shl.u64, shift_wide_left, NULL},
    {&emu_op_shr.u32, shift_right, NULL},
    {&emu_op_shr.s32, shift_signed, NULL},
    {&emu_op_shr.u64, shift_wide_right, NULL},
    {&emu_op_min.u32, min_unsigned, min_unsigned},
    {&emu_op_min.s32, min_signed, min_signed},
    {&emu_op_min.f32, min_single, min_single},
    {&emu_op_max.u32, max_unsigned, max_unsigned},
    {&emu_op_max.s32, max_signed, max_signed},
    {&emu_op_max.f32, max_single, max_single},
    {&emu_op_select.u32, pick, pick_other},
    {&emu_op_equal.u32, equal, equal},
    {&emu_op_equal.s32, equal, equal},
    {&emu_op_equal.f32, equal_single, equal_single},
    {&emu_op_apart.f32, apart_single, apart_single},
    {&emu_op_less.u32, less_unsigned, more_unsigned},
    {&emu_op_less.s32, less_signed, more_signed},
    {&emu_op_less.f32, less_single, more_single},
    {&emu_op_less_equal.u32, at_most_unsigned, at_least_unsigned},
    {&emu_op_less_equal.s32, at_most_signed, at_least_signed},
    {&emu_op_less_equal.f32, at_most_single, at_least_single},
    {&emu_op_widen.u32, widen_unsigned, NULL},
    {&emu_op_widen.s32, widen_signed, NULL},
    {&emu_op_to_single.u32, unsigned_to_single, NULL},
    {&emu_op_to_single.s32, signed_to_single, NULL},
    {&emu_op_to_double.f32, single_to_double, NULL},
    {&halves[0], low_word, NULL},
    {&halves[1], high_word, NULL},
    {&halves[2], join_words, NULL},
    {0},
};

const EmuArithmeticHandlers SIZED(emu_arithmetic_handlers) = {
    .computations = computations,
    .fill = {[EMU_BANK_PREDICATE] = ENTRY(fill_predicate), ENTRY(fill_word), ENTRY(fill_wide)},
    .blend = {[EMU_BANK_PREDICATE] = ENTRY(blend_predicate), ENTRY(blend_word), ENTRY(blend_wide)},
    .parameter = {[EMU_BANK_WORD] = ENTRY(parameter_word), ENTRY(parameter_wide)},
    .scale_unsigned = ENTRY(scale_unsigned),
    .scale_signed = ENTRY(scale_signed),
    .thread_id = ENTRY(thread_id),
    .block_id = ENTRY(block_id),
    .launch_size = ENTRY(launch_size),
};
