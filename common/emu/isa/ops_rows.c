// The common computations, as loops that the compiler turns into vector code.
#include "emu/isa/formats.h"
#include "emu/isa/ops.h"

#include <fenv.h>
#include <math.h>

// A result that is also a source is the very same row, so lanes never depend on each other.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define SIGNATURE(name)                                                                            \
    void name(const EmuInstruction *instruction EMU_UNUSED, void *result, const void *first,       \
              const void *second EMU_UNUSED, const void *third EMU_UNUSED,                         \
              const void *fourth EMU_UNUSED)

// In the expressions below, A, B and C are one lane of the sources.
#define A (((const In *)first)[lane])
#define B (((const In *)second)[lane])
#define C (((const In *)third)[lane])
#define COUNT (((const uint32_t *)second)[lane])
#define CHOSEN (*(const uint32_t *)third & emu_lane_bits[lane])

#define PUBLIC_MAP(name, Result, Source, expression)                                               \
    EMU_VECTORISED SIGNATURE(name)                                                                 \
    {                                                                                              \
        typedef Source In;                                                                         \
        INDEPENDENT for (int lane = 0; lane < EMU_WARP_SIZE; lane++)((Result *)result)[lane] =     \
            (expression);                                                                          \
    }
#define MAP(...) static PUBLIC_MAP(__VA_ARGS__)

#define TEST(name, Source, expression)                                                             \
    static EMU_VECTORISED SIGNATURE(name)                                                          \
    {                                                                                              \
        typedef Source In;                                                                         \
        uint32_t lanes = 0;                                                                        \
        _Pragma("GCC unroll 1") for (int lane = 0; lane < EMU_WARP_SIZE; lane++) lanes |=          \
            emu_lane_bits[lane] & -(uint32_t)(expression);                                         \
        *(uint32_t *)result = lanes ^ instruction->immediate;                                      \
    }

#define LOGIC(name, expression)                                                                    \
    static SIGNATURE(name)                                                                         \
    {                                                                                              \
        typedef uint32_t In;                                                                       \
        const int lane = 0;                                                                        \
        *(uint32_t *)result = (expression);                                                        \
    }

// Processors differ in the NaN that they produce; the device has just one.
static inline uint32_t single_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int32_t)(bits & INT32_MAX) > 0x7F800000 ? INT32_MAX : bits;
}

// A NaN gives way to a number, and -0 is less than +0.
static inline float smaller(float a, float b)
{
    return (b < a) | (a != a) | ((a == b) & (single_bits(b) >> 31)) ? b : a;
}

static inline double unsigned_to_double(uint32_t value)
{
    return (double)(int32_t)(value ^ 0x80000000u) + 0x1p31;
}

// Processors divide vectors of doubles, but not of integers, and 53 bits are enough to get the
// whole part right. It gives `a` if `b` is 0.
static inline uint32_t quotient(uint32_t a, uint32_t b)
{
    const uint32_t divisor = b < 2 ? 2 : b;
    const uint32_t whole = (int32_t)(unsigned_to_double(a) / unsigned_to_double(divisor));
    return b < 2 ? a : whole;
}

static inline uint32_t size_of(int32_t value)
{
    return value < 0 ? -(uint32_t)value : (uint32_t)value;
}

static inline uint32_t with_sign_of(uint32_t size, int32_t value)
{
    return value < 0 ? -size : size;
}

// Out of range, the result is the nearest that fits; a NaN gives 0. The fraction is dropped.
static inline int32_t single_to_signed(float value)
{
    const float fitting = value >= 0x1p31f || value != value ? 0
                          : value < -0x1p31f                 ? -0x1p31f
                                                             : value;
    return value >= 0x1p31f ? INT32_MAX : (int32_t)fitting;
}

static inline uint32_t single_to_unsigned(float value)
{
    const bool is_large = value >= 0x1p31f;
    const uint32_t low = single_to_signed(is_large ? value - 0x1p31f : value > 0 ? value : 0);
    return low | (uint32_t)is_large << 31;
}

// 2^x, as 2^whole times the Taylor series of 2^fraction, which is right to 11 digits.
static inline float power_of_two(float x)
{
    const double shifter = 0x1.8p52 + 1023; // Adding it leaves the biased exponent in the low bits.
    const double fitting = x < -200 ? -200 : x > 200 ? 200 : x, shifted = fitting + shifter;
    const double t = (fitting - (shifted - shifter)) * M_LN2, t2 = t * t, t4 = t2 * t2;
    const double series = (1 + t) + t2 * (1.0 / 2 + t * (1.0 / 6)) +
                          t4 * ((1.0 / 24 + t * (1.0 / 120)) + t2 * (1.0 / 720 + t * (1.0 / 5040)) +
                                t4 * (1.0 / 40320 + t * (1.0 / 362880)));
    uint64_t bits;
    double scale;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 52;
    memcpy(&scale, &bits, sizeof scale);
    return (float)(series * scale);
}

static inline uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

#define UNSIGNED_MAPS(name, expression)                                                            \
    MAP(name##_u32, uint32_t, uint32_t, expression)                                                \
    MAP(name##_u64, uint64_t, uint64_t, expression)
#define SIGNED_MAPS(name, expression)                                                              \
    MAP(name##_s32, int32_t, int32_t, expression)                                                  \
    MAP(name##_s64, int64_t, int64_t, expression)
#define FLOAT_MAPS(name, expression)                                                               \
    MAP(name##_f32, uint32_t, float, single_bits(expression))                                      \
    MAP(name##_f64, uint64_t, double, emu_double_bits(expression))
#define FLOAT_TESTS(name, expression)                                                              \
    TEST(name##_f32, float, expression)                                                            \
    TEST(name##_f64, double, expression)

#define SIGNLESS(name) .u32 = name##_u32, .s32 = name##_u32, .u64 = name##_u64, .s64 = name##_u64
#define INTEGERS(name) .u32 = name##_u32, .s32 = name##_s32, .u64 = name##_u64, .s64 = name##_s64
#define FLOATS(name) .f32 = name##_f32, .f64 = name##_f64

#define BITWISE(name, expression)                                                                  \
    UNSIGNED_MAPS(name, expression)                                                                \
    LOGIC(name##_predicate, expression)                                                            \
    const EmuRowOp emu_op_##name = {SIGNLESS(name), .f32 = name##_u32, .f64 = name##_u64,          \
                                    .predicate = name##_predicate}
#define ARITHMETIC(name, expression)                                                               \
    UNSIGNED_MAPS(name, expression)                                                                \
    FLOAT_MAPS(name, expression)                                                                   \
    const EmuRowOp emu_op_##name = {SIGNLESS(name), FLOATS(name)}
#define COMPARISON(name, expression)                                                               \
    TEST(name##_u32, uint32_t, expression)                                                         \
    TEST(name##_s32, int32_t, expression)                                                          \
    TEST(name##_u64, uint64_t, expression)                                                         \
    TEST(name##_s64, int64_t, expression)                                                          \
    FLOAT_TESTS(name, expression)                                                                  \
    const EmuRowOp emu_op_##name = {INTEGERS(name), FLOATS(name)}

// Most divisors are one power of two for all lanes, which takes only a shift. The form for that
// gets the exponent as its third source.
#define POWER (*(const int32_t *)third)
#define LOW_BITS ((1 << POWER) - 1)
#define DIVISION(name)                                                                             \
    static EMU_VECTORISED SIGNATURE(name)                                                          \
    {                                                                                              \
        const uint32_t *divisors = second, divisor = divisors[0];                                  \
        uint32_t oddities = (divisor & (divisor - 1)) | (divisor - 1) >> 30;                       \
        _Pragma("GCC unroll 1") for (int lane = 0; lane < EMU_WARP_SIZE; lane++) oddities |=       \
            divisors[lane] ^ divisor;                                                              \
        const int32_t power = __builtin_ctz(divisor | 1u << 31);                                   \
        (oddities ? any_##name : even_##name)(instruction, result, first, second, &power, fourth); \
    }

// clang-format off
BITWISE(copy, A);
BITWISE(and, A & B);
BITWISE(or, A | B);
BITWISE(xor, A ^ B);

ARITHMETIC(add, A + B);
ARITHMETIC(sub, A - B);
ARITHMETIC(mul, A * B);

COMPARISON(equal, A == B);
COMPARISON(less, A < B);
COMPARISON(less_equal, A <= B);

FLOAT_TESTS(apart, (A < B) | (A > B))
const EmuRowOp emu_op_apart = {FLOATS(apart)};

FLOAT_TESTS(ordered, !isunordered(A, B))
const EmuRowOp emu_op_ordered = {FLOATS(ordered)};

UNSIGNED_MAPS(select, B ^ ((A ^ B) & -(In)(CHOSEN != 0)))
const EmuRowOp emu_op_select = {SIGNLESS(select), .f32 = select_u32, .f64 = select_u64};

UNSIGNED_MAPS(mad, A * B + C)
MAP(mad_f32, uint32_t, float, single_bits(fmaf(A, B, C)))
MAP(mad_f64, uint64_t, double, emu_double_bits(fma(A, B, C)))
const EmuRowOp emu_op_mad = {SIGNLESS(mad), FLOATS(mad)};

// Division by zero gives all ones, as on the device.
MAP(any_div_u32, uint32_t, uint32_t, quotient(A, B) | -(uint32_t)(B == 0))
MAP(any_div_s32, uint32_t, int32_t, with_sign_of(quotient(size_of(A), size_of(B)), A ^ B) | -(uint32_t)(B == 0))
MAP(even_div_u32, uint32_t, uint32_t, A >> POWER)
MAP(even_div_s32, int32_t, int32_t, (A + (A >> 31 & LOW_BITS)) >> POWER)
DIVISION(div_u32)
DIVISION(div_s32)
FLOAT_MAPS(div, A / B)
const EmuRowOp emu_op_div = {.u32 = div_u32, .s32 = div_s32, FLOATS(div)};

MAP(any_rem_u32, uint32_t, uint32_t, (A - quotient(A, B) * B) | -(uint32_t)(B == 0))
MAP(any_rem_s32, uint32_t, int32_t, with_sign_of(size_of(A) - quotient(size_of(A), size_of(B)) * size_of(B), A) | -(uint32_t)(B == 0))
MAP(even_rem_u32, uint32_t, uint32_t, A & LOW_BITS)
MAP(even_rem_s32, int32_t, int32_t, A - ((A + (A >> 31 & LOW_BITS)) & ~LOW_BITS))
DIVISION(rem_u32)
DIVISION(rem_s32)
const EmuRowOp emu_op_rem = {.u32 = rem_u32, .s32 = rem_s32};

UNSIGNED_MAPS(min, A < B ? A : B)
SIGNED_MAPS(min, A < B ? A : B)
MAP(min_f32, uint32_t, float, single_bits(smaller(A, B)))
const EmuRowOp emu_op_min = {INTEGERS(min), .f32 = min_f32};

UNSIGNED_MAPS(max, A > B ? A : B)
SIGNED_MAPS(max, A > B ? A : B)
MAP(max_f32, uint32_t, float, single_bits(-smaller(-A, -B)))
const EmuRowOp emu_op_max = {INTEGERS(max), .f32 = max_f32};

// A count past the width shifts everything out.
UNSIGNED_MAPS(shl, A << (COUNT & (8 * sizeof(In) - 1)) & -(In)(COUNT < 8 * sizeof(In)))
const EmuRowOp emu_op_shl = {SIGNLESS(shl)};

UNSIGNED_MAPS(shr, A >> (COUNT & (8 * sizeof(In) - 1)) & -(In)(COUNT < 8 * sizeof(In)))
MAP(shr_s32, int32_t, int32_t, A >> (COUNT < 31 ? COUNT : 31))
MAP(shr_s64, int64_t, int64_t, A >> (COUNT < 63 ? COUNT : 63))
const EmuRowOp emu_op_shr = {INTEGERS(shr)};

MAP(sqrt_f32, uint32_t, float, single_bits(sqrtf(A)))
MAP(sqrt_f64, uint64_t, double, emu_double_bits(sqrt(A)))
const EmuRowOp emu_op_sqrt = {FLOATS(sqrt)};

FLOAT_MAPS(rcp, 1 / A)
const EmuRowOp emu_op_rcp = {FLOATS(rcp)};

MAP(rsqrt_f32, uint32_t, float, single_bits((float)(1 / sqrt((double)A))))
const EmuRowOp emu_op_rsqrt = {.f32 = rsqrt_f32};

MAP(ex2_f32, uint32_t, float, single_bits(power_of_two(A)))
const EmuRowOp emu_op_ex2 = {.f32 = ex2_f32};

MAP(popc_u32, uint32_t, uint32_t, count_bits(A))
const EmuRowOp emu_op_popc = {.u32 = popc_u32};

MAP(mul_wide_u32, uint64_t, uint32_t, (uint64_t)A * B)
MAP(mul_wide_s32, int64_t, int32_t, (int64_t)A * B)
const EmuRowOp emu_op_mul_wide = {.u32 = mul_wide_u32, .s32 = mul_wide_s32};

MAP(widen_u32, uint64_t, uint32_t, A)
MAP(widen_s32, int64_t, int32_t, A)
const EmuRowOp emu_op_widen = {.u32 = widen_u32, .s32 = widen_s32};

MAP(to_single_u32, float, uint32_t, (float)A)
MAP(to_single_s32, float, int32_t, (float)A)
MAP(to_single_f32, uint32_t, float, single_bits(A))
MAP(to_single_f64, uint32_t, double, single_bits((float)A))
const EmuRowOp emu_op_to_single = {.u32 = to_single_u32, .s32 = to_single_s32, FLOATS(to_single)};

MAP(to_double_u32, double, uint32_t, unsigned_to_double(A))
MAP(to_double_s32, double, int32_t, A)
MAP(to_double_f32, uint64_t, float, emu_double_bits(A))
const EmuRowOp emu_op_to_double = {.u32 = to_double_u32, .s32 = to_double_s32, .f32 = to_double_f32};

MAP(from_single_u32, uint32_t, float, single_to_unsigned(A))
MAP(from_single_s32, int32_t, float, single_to_signed(A))
const EmuRowOp emu_op_from_single = {.u32 = from_single_u32, .s32 = from_single_s32};

PUBLIC_MAP(emu_op_half_to_single, uint32_t, uint32_t, single_bits(emu_half_to_single(A)))
PUBLIC_MAP(emu_op_single_to_half, uint32_t, uint32_t, emu_single_to_half(A))
PUBLIC_MAP(emu_op_single_to_bfloat, uint32_t, uint32_t, emu_single_to_bfloat(A))
PUBLIC_MAP(emu_op_to_tf32, uint32_t, uint32_t, ((A & 0x7F800000) == 0x7F800000 ? A : A + 0x1000) & 0xFFFFE000)

PUBLIC_MAP(emu_op_round_nearest, uint32_t, float, single_bits(rintf(A)))
PUBLIC_MAP(emu_op_round_inward, uint32_t, float, single_bits(truncf(A)))
PUBLIC_MAP(emu_op_round_down, uint32_t, float, single_bits(floorf(A)))
PUBLIC_MAP(emu_op_round_up, uint32_t, float, single_bits(ceilf(A)))

MAP(flush_single, uint32_t, uint32_t, A & 0x7F800000 ? A : A & 0x80000000)
MAP(saturate_single, float, float, A > 1 ? 1 : A > 0 ? A : 0)

PUBLIC_MAP(emu_op_low_word, uint32_t, uint64_t, A)
PUBLIC_MAP(emu_op_high_word, uint32_t, uint64_t, A >> 32)
PUBLIC_MAP(emu_op_join_words, uint64_t, uint32_t, (uint64_t)B << 32 | A)
// clang-format on

void emu_op_modified(const EmuInstruction *instruction, void *result, const void *a, const void *b,
                     const void *c, const void *d)
{
    const void *rows[] = {a, b, c};
    EmuRow flushed[EMU_COUNT_OF(rows)];
    for (size_t i = 0; instruction->flush && i < EMU_COUNT_OF(rows) && instruction->sources[i].bank;
         i++) {
        flush_single(instruction, &flushed[i], rows[i], d, d, d);
        rows[i] = &flushed[i];
    }
    if (instruction->rounding != FE_TONEAREST)
        fesetround(instruction->rounding);
    instruction->unmodified(instruction, result, rows[0], rows[1], rows[2], d);
    if (instruction->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    if (instruction->saturate)
        saturate_single(instruction, result, result, d, d, d);
    if (instruction->flush)
        flush_single(instruction, result, result, d, d, d);
}

void emu_op_by_lane(const EmuInstruction *instruction, void *result, const void *a, const void *b,
                    const void *c, const void *d)
{
    const void *const rows[] = {a, b, c, d};
    uint64_t in[EMU_WARP_SIZE][EMU_COUNT_OF(rows)] = {0};
    for (size_t i = 0; i < EMU_COUNT_OF(rows) && instruction->sources[i].bank; i++)
        for (int lane = 0; lane < EMU_WARP_SIZE; lane++)
            in[lane][i] = emu_lane_get(rows[i], instruction->sources[i].width, lane);

    if (instruction->rounding != FE_TONEAREST)
        fesetround(instruction->rounding);
    uint64_t value = 0;
    for (int lane = 0; lane < EMU_WARP_SIZE; lane++) {
        if (lane == 0 || memcmp(in[lane], in[lane - 1], sizeof in[lane]) != 0)
            value = instruction->lane_compute(instruction, in[lane]);
        emu_lane_set(result, instruction->targets[0].width, lane, value);
    }
    if (instruction->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
}
