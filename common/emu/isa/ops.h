// Every operation that decoded instructions can point to, by the file that defines it.
#ifndef EMU_OPS_H
#define EMU_OPS_H

#include "emu/device/executor.h"

// ops_rows.c: common computations, a row at a time. The suffix is the type of the sources.

// As a result, so any NaN becomes the device's only one.
static inline uint64_t emu_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? UINT64_C(0xFFF8000000000000) : bits;
}

// One operation at each width and signedness. NULL where it has no row form.
typedef struct {
    EmuCompute *u32, *s32, *u64, *s64, *f32, *f64, *predicate;
} EmuRowOp;

extern const EmuRowOp emu_op_copy, emu_op_select, emu_op_and, emu_op_or, emu_op_xor;
extern const EmuRowOp emu_op_add, emu_op_sub, emu_op_mul, emu_op_mad, emu_op_div, emu_op_rem;
extern const EmuRowOp emu_op_min, emu_op_max, emu_op_shl, emu_op_shr, emu_op_sqrt;
extern const EmuRowOp emu_op_rcp, emu_op_rsqrt, emu_op_ex2, emu_op_popc;
extern const EmuRowOp emu_op_mul_wide, emu_op_widen, emu_op_to_single, emu_op_to_double;
extern const EmuRowOp emu_op_from_single; // By the type of its result; it drops the fraction.

// A comparison's result is inverted where `immediate` has a bit set.
extern const EmuRowOp emu_op_equal, emu_op_less, emu_op_less_equal, emu_op_apart, emu_op_ordered;

EmuCompute emu_op_low_word, emu_op_high_word, emu_op_join_words;

EmuCompute emu_op_half_to_single, emu_op_single_to_half, emu_op_single_to_bfloat; // To nearest.
EmuCompute emu_op_to_tf32; // To nearest, and away from zero at a tie.

// From a single to a whole one.
EmuCompute emu_op_round_nearest, emu_op_round_inward, emu_op_round_down, emu_op_round_up;

// Applies `unmodified`, a computation on singles, with the instruction's modifiers.
EmuCompute emu_op_modified;

// Applies `lane_compute` to each lane, in the instruction's rounding mode.
EmuCompute emu_op_by_lane;

// ops_integer.c

EmuLaneCompute emu_lane_mul_high, emu_lane_mul24, emu_lane_div, emu_lane_rem, emu_lane_sad;
EmuLaneCompute emu_lane_add_saturated, emu_lane_carry, emu_lane_no_borrow;
EmuLaneCompute emu_lane_dp4a, emu_lane_dp2a, emu_lane_vabsdiff2, emu_lane_vabsdiff4;
EmuLaneCompute emu_lane_popc, emu_lane_clz, emu_lane_brev, emu_lane_bfind, emu_lane_fns;
EmuLaneCompute emu_lane_bfe, emu_lane_bfi, emu_lane_bmsk, emu_lane_szext, emu_lane_prmt;
EmuLaneCompute emu_lane_lop3, emu_lane_funnel_left, emu_lane_funnel_right;

// `immediate` is 1 for these variants: .hi, .add, .shiftamt, .clamp and subtraction.

// ops_float.c

typedef enum {
    EMU_FLOAT_ADD,
    EMU_FLOAT_SUB,
    EMU_FLOAT_MUL,
    EMU_FLOAT_FMA,
    EMU_FLOAT_DIV,
    EMU_FLOAT_MIN,
    EMU_FLOAT_MAX,
    EMU_FLOAT_SQRT,
    EMU_FLOAT_RCP,
    EMU_FLOAT_RSQRT,
    EMU_FLOAT_SIN,
    EMU_FLOAT_COS,
    EMU_FLOAT_LG2,
    EMU_FLOAT_EX2,
    EMU_FLOAT_TANH,
    EMU_FLOAT_KEEP, // For its .ftz alone.
} EmuFloatOp;

// `immediate` is an EmuFloatOp.
EmuLaneCompute emu_lane_float;

// From `source_type` to `type`; to a whole number if `immediate` is 1.
EmuLaneCompute emu_lane_convert;

// `immediate` is a set of the classes below.
EmuLaneCompute emu_lane_classify;
enum { EMU_IS_NAN = 1, EMU_IS_INFINITE = 2, EMU_IS_SUBNORMAL = 4, EMU_IS_NORMAL = 8 };

// ops_atomic.c: the new value, from the old one and the operands. `immediate` is the offset.

EmuLaneCompute emu_atomic_add, emu_atomic_inc, emu_atomic_dec, emu_atomic_min, emu_atomic_max;
EmuLaneCompute emu_atomic_and, emu_atomic_or, emu_atomic_xor, emu_atomic_exch, emu_atomic_cas;

// memory.c: the first source is the address, generic if it is wide and shared if it is a word.

EmuPerform emu_op_load, emu_op_store, emu_op_atomic, emu_op_fence;

// decode_cluster.c: stops the program unless the instruction may touch another block's memory.

void emu_require_cluster_form(const EmuStep *step, const EmuInstruction *instruction,
                              uint32_t lane);

// ops_matrix.c: see matrix.h.

EmuPerform emu_op_matrix;

// specials.c

EmuPerform emu_op_kernel_parameter; // `immediate` is its offset.
EmuPerform emu_op_local_address;    // `immediate` is the address that it would have in a kernel.
EmuPerform emu_op_special;          // `immediate` comes from emu_special_named.
EmuPerform emu_op_active_mask, emu_op_is_constant, emu_op_nothing;

// The first special registers, which have three axes each.
enum { EMU_THREAD_ID = 0, EMU_BLOCK_ID = 3, EMU_BLOCK_SIZE = 6, EMU_GRID_SIZE = 9 };

// -1 if there is no such special register.
int emu_special_named(const char *name);

// calls.c

EmuPerform emu_op_call, emu_op_return, emu_op_exit, emu_op_trap, emu_op_unsupported;

// externs.c: carries out a function that the device runtime provides. False if there is none.
bool emu_call_external(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes,
                       const char *name);

// ops_collective.c: `immediate` is the mode.

EmuExchange emu_exchange_shuffle, emu_exchange_vote, emu_exchange_match;
EmuExchange emu_exchange_reduce, emu_exchange_elect;
enum {
    EMU_REDUCE_ADD,
    EMU_REDUCE_MIN,
    EMU_REDUCE_MAX,
    EMU_REDUCE_AND,
    EMU_REDUCE_OR,
    EMU_REDUCE_XOR
};
enum { EMU_SHUFFLE_UP, EMU_SHUFFLE_DOWN, EMU_SHUFFLE_XOR, EMU_SHUFFLE_INDEX };
enum { EMU_VOTE_ALL, EMU_VOTE_ANY, EMU_VOTE_UNIFORM, EMU_VOTE_BALLOT };

#endif
