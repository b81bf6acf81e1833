// Turns one PTX function into instructions that run. One PTX instruction may become several, so
// that each computation has a single result and sources of just the width that it expects.
//
// A helper that meets something it cannot express sets `failed` and returns a harmless value; the
// whole PTX instruction then becomes one that stops the program if it is reached.
#ifndef EMU_DECODER_H
#define EMU_DECODER_H

#include "emu/isa/ops.h"

enum { EMU_MAX_MODIFIERS = 12 };

#define EMU_U32 ((PtxType){PTX_UNSIGNED, 32})
#define EMU_U64 ((PtxType){PTX_UNSIGNED, 64})
#define EMU_F32_TYPE ((PtxType){PTX_FLOAT, 32})
#define EMU_PREDICATE ((PtxType){PTX_PREDICATE, 1})
#define EMU_NO_OPERAND ((EmuOperand){0})

// Where one of the function's own variables lies.
typedef struct {
    EmuOperand first_word; // For a parameter or result, its own or a callee's.
    uint32_t offset;       // Among a kernel's parameters, or in the local frame.
    bool in_local;
} EmuHome;

typedef struct {
    EmuModule *module;
    EmuFunction *function;
    EMU_ARRAY(EmuInstruction) code;
    EMU_ARRAY(uint8_t) widths; // Of the virtual registers: the PTX ones, then temporaries.
    EmuOperand carry;
    EmuHome *homes;
    EMU_ARRAY(uint32_t) objects; // Offsets at which objects start in the local frame.
    bool *holds_frame;           // By register: whether it points at the local frame.
    uint8_t *tested;             // From ptx_tested_registers, once that is needed.
    uint32_t depot_bytes;

    // The PTX instruction at hand.
    const PtxInstruction *ptx;
    const PtxInstruction *block_start; // From which the code runs straight to it.
    uint32_t first_emitted;
    EmuText modifiers[EMU_MAX_MODIFIERS]; // Those not yet taken. Any left over mean failure.
    uint32_t modifier_count;
    PtxType type, source_type; // Its first and second type modifiers.
    bool failed;
} EmuDecoder;

// An opcode's decoder; `variant` tells apart the opcodes that share one.
typedef struct EmuOpcode {
    const char *name;
    void (*decode)(EmuDecoder *decoder, const struct EmuOpcode *opcode);
    const EmuRowOp *rows;
    EmuLaneCompute *lane_compute;
    int variant;
    const char *signature; // The result, then the sources: t is the opcode's type, w a word.
} EmuOpcode;

// Each table ends with an entry that has no name.
extern const EmuOpcode emu_arithmetic_opcodes[], emu_move_opcodes[], emu_memory_opcodes[],
    emu_control_opcodes[], emu_matrix_opcodes[], emu_async_opcodes[], emu_texture_opcodes[],
    emu_cluster_opcodes[];

// Opcodes with a file of their own.
void emu_decode_cvt(EmuDecoder *decoder, const EmuOpcode *opcode);
void emu_decode_wgmma(EmuDecoder *decoder, const EmuOpcode *opcode);
void emu_decode_mbarrier(EmuDecoder *decoder, const EmuOpcode *opcode);

// decode_cluster.c

void emu_decode_cluster_barrier(EmuDecoder *decoder);

// The end of st.async or red.async: so many bytes will be reported to the last operand's mbarrier.
void emu_decode_completion(EmuDecoder *decoder, uint32_t bytes);

// decode_operands.c

bool emu_take(EmuDecoder *decoder, const char *modifier);
bool emu_take_text(EmuDecoder *decoder, EmuText modifier);

// PTX_GENERIC if none is named.
PtxSpace emu_take_space(EmuDecoder *decoder);

// Takes one of the modifiers in a list such as "up down bfly", and returns its position, or -1.
int emu_take_one(EmuDecoder *decoder, const char *modifiers);

// Takes .rn, .rz, .rm or .rp, or with `whole` .rni and its kin. Returns a mode of <fenv.h>, or -1.
int emu_take_rounding(EmuDecoder *decoder, bool whole);

// An operand that is no list is a list of one.
static inline uint32_t emu_item_count(PtxOperand list)
{
    return list.kind == PTX_LIST ? list.index : 1;
}

static inline PtxOperand emu_item(PtxOperand list, uint32_t position)
{
    return list.kind == PTX_LIST && position < list.index ? list.items[position] : list;
}

EmuBank emu_width_of(PtxType type);
PtxOperand emu_operand(EmuDecoder *decoder, uint32_t position);
EmuOperand emu_constant(EmuDecoder *decoder, EmuBank width, uint64_t value);
EmuOperand emu_word(EmuDecoder *decoder, uint32_t value);
EmuOperand emu_special(EmuDecoder *decoder, const char *name);
EmuOperand emu_temporary(EmuDecoder *decoder, EmuBank width);

// A row of the type's width that holds the operand's value.
EmuOperand emu_value(EmuDecoder *decoder, PtxOperand operand, PtxType type);
EmuOperand emu_source(EmuDecoder *decoder, uint32_t position, PtxType type);

// The register that the operand names; absent for the sink.
EmuOperand emu_target(EmuDecoder *decoder, PtxOperand operand);

// Gives meaning to the bits above a value of 8 or 16, by the type's sign.
EmuOperand emu_extended(EmuDecoder *decoder, EmuOperand value, PtxType type);

// Makes a word wide, by the type's sign, or a wide value a word.
EmuOperand emu_fitted(EmuDecoder *decoder, EmuOperand value, PtxType type, EmuBank width);

// Both return the new instruction, which is valid until the next is added.
EmuInstruction *emu_emit(EmuDecoder *decoder, EmuOpKind kind);
EmuInstruction *emu_emit_guarded(EmuDecoder *decoder, EmuOpKind kind, EmuPerform *perform);
EmuInstruction *emu_last(EmuDecoder *decoder);

// The form of `op` for a type; NULL if there is none.
EmuCompute *emu_row_form(const EmuRowOp *op, PtxType type);

// These compute into a new temporary, whatever the guard.
EmuOperand emu_compute(EmuDecoder *decoder, EmuCompute *compute, EmuBank width, EmuOperand a,
                       EmuOperand b, EmuOperand c);
EmuOperand emu_binary(EmuDecoder *decoder, const EmuRowOp *op, PtxType type, EmuOperand a,
                      EmuOperand b);
EmuOperand emu_with_word(EmuDecoder *decoder, const EmuRowOp *op, EmuOperand a, uint32_t b);
EmuOperand emu_by_lane(EmuDecoder *decoder, EmuLaneCompute *compute, EmuBank width, EmuOperand a,
                       EmuOperand b, EmuOperand c);

// Stores whatever the guard.
void emu_emit_copy(EmuDecoder *decoder, EmuOperand target, EmuOperand value);

// Stores under the guard. A temporary must not be used again afterwards.
void emu_assign(EmuDecoder *decoder, EmuOperand target, EmuOperand value);

// Stores to the PTX instruction's first operand, widening by the type if the register is wider.
void emu_result(EmuDecoder *decoder, EmuOperand value, PtxType type);

// decode_conversions.c

EmuOperand emu_convert_by_lane(EmuDecoder *decoder, EmuOperand value, PtxType to, PtxType from);

// decode_frame.c

// Gives every variable of the function a home, and emits what must happen on entry.
void emu_lay_out_frame(EmuDecoder *decoder);

// The home of a variable of this function; NULL for anything else.
EmuHome *emu_home_of(const EmuDecoder *decoder, PtxOperand operand);

// The address of a variable or function in its own space, without the operand's offset.
EmuOperand emu_address_of(EmuDecoder *decoder, PtxOperand operand, EmuBank width);

// If the instruction takes the address of one object in the local frame, what to add to the
// frame's address so that the result carries that object's bounds. Otherwise absent.
EmuOperand emu_object_displacement(EmuDecoder *decoder);

// decode.c

void emu_decode(EmuModule *module, EmuFunction *function);

#endif
