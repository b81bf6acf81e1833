// PTX text as a tree, with every name resolved. The parser knows PTX's syntax and none of its
// opcodes, so that an instruction which the emulator lacks matters only if it is reached.
//
// This folder may use base/. It raises no finding and never exits: any text at all gives either a
// module or an error. In a module every index is in range, and nothing changes after parsing.
#ifndef PTX_H
#define PTX_H

#include "emu/base/table.h"

// Text beyond these limits is refused.
enum {
    PTX_MAX_TEXT_BYTES = 1 << 30,
    PTX_MAX_VARIABLE_BYTES = 1 << 30,
    PTX_MAX_NESTING = 64,           // Of braces and brackets.
    PTX_MAX_REGISTERS = 1 << 20,    // In one function.
    PTX_MAX_INSTRUCTIONS = 1 << 20, // In one function.
    PTX_MAX_FILES = 1 << 16,
};

typedef enum {
    PTX_NO_TYPE,
    PTX_BITS,
    PTX_UNSIGNED,
    PTX_SIGNED,
    PTX_FLOAT,
    PTX_HALF_PAIR, // f16x2
    PTX_PREDICATE,
    PTX_BFLOAT,
    PTX_BFLOAT_PAIR, // bf16x2
} PtxTypeKind;

typedef struct {
    uint8_t kind; // PtxTypeKind
    uint8_t bits;
} PtxType;

// The type with this name, such as "u32"; of kind PTX_NO_TYPE if there is none.
PtxType ptx_type_named(EmuText name);

static inline bool ptx_is_pair(PtxType type)
{
    return type.kind == PTX_HALF_PAIR || type.kind == PTX_BFLOAT_PAIR;
}

// Of any format, pairs included.
static inline bool ptx_is_float(PtxType type)
{
    return type.kind == PTX_FLOAT || type.kind == PTX_BFLOAT || ptx_is_pair(type);
}

// The type of each half of a pair; any other type itself.
static inline PtxType ptx_element_of(PtxType type)
{
    if (!ptx_is_pair(type))
        return type;
    return (PtxType){type.kind == PTX_HALF_PAIR ? PTX_FLOAT : PTX_BFLOAT, 16};
}

typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_LOCAL, PTX_PARAM } PtxSpace;

// The space with this name, such as "shared"; PTX_GENERIC if there is none.
PtxSpace ptx_space_named(EmuText name);

typedef enum {
    PTX_ABSENT,   // Also the sink, `_`.
    PTX_REGISTER, // `index` counts within the function.
    PTX_INTEGER,
    PTX_SINGLE, // `value` holds the bits of a float.
    PTX_DOUBLE,
    PTX_VARIABLE, // `index` counts within the module.
    PTX_FUNCTION,
    PTX_LABEL,   // `index` is that of the instruction that follows the label.
    PTX_SPECIAL, // Any other name, such as %tid.x.
    PTX_LIST,    // {a, b}, (a, b) or a|b, with `index` items.
} PtxOperandKind;

typedef struct PtxOperand {
    uint8_t kind; // PtxOperandKind
    bool negated;
    uint32_t index;
    uint64_t value; // A constant, or the offset in [base+offset].
    union {
        const char *name;
        struct PtxOperand *items;
    };
} PtxOperand;

typedef struct {
    const char *opcode; // With its modifiers, such as "ld.global.u32".
    PtxOperand guard;
    PtxOperand *operands;
    uint32_t operand_count;
    uint32_t location;  // Index into the module's locations.
    uint32_t text_line; // In the PTX itself, from 1.
} PtxInstruction;

// A source line. Location 0 is "unknown", and ends every chain of callers.
typedef struct {
    uint32_t file, line;
    uint32_t inlined_at;
} PtxLocation;

// One element of an initializer: a constant, or the address of a variable or function.
typedef struct {
    uint32_t offset;
    PtxOperand value;
} PtxInitializer;

typedef struct {
    const char *name;
    PtxSpace space;
    PtxType type;
    uint32_t bytes, alignment;
    bool external, managed;
    bool reserved; // Part of the shared memory that the system keeps, which no kernel pays for.
    PtxInitializer *initializers;
    uint32_t initializer_count;
} PtxVariable;

typedef struct {
    const char *name;
    bool is_kernel, is_defined;
    uint32_t max_threads; // 0 if not stated, as are the next two.
    uint32_t cluster[3], most_cluster_blocks;
    bool needs_cluster;

    // The function's variables are consecutive: results, parameters, then those of its body.
    uint32_t first_variable, result_count, parameter_count, variable_count;

    uint32_t first_location, location_count; // Those of its body, in text order.

    PtxType *registers;
    uint32_t register_count;
    PtxInstruction *instructions; // The last one is always `ret`.
    uint32_t instruction_count;
} PtxFunction;

// One of the DWARF sections that -G adds, as written between its braces.
typedef struct {
    const char *name, *text;
} PtxSection;

typedef struct {
    const char *text;
    int target;    // 75 for sm_75.
    bool is_debug; // Compiled with -G.
    EMU_ARRAY(PtxVariable) variables;
    EMU_ARRAY(PtxFunction) functions;
    EMU_ARRAY(PtxLocation) locations;
    EMU_ARRAY(const char *) files;           // By number; NULL where there is none.
    EmuTable variable_names, function_names; // To index + 1.
    EmuArena arena;

    // Only with -G: the sections, and the names in them. A label, with the number 0, gives its
    // instruction + 1. A stem such as "%r", with its function's first_location, gives %r0 + 1.
    EMU_ARRAY(PtxSection) sections;
    EmuTable debug_names;
} PtxModule;

typedef struct {
    int line, column; // From 1.
    char message[160];
    char excerpt[256]; // Two lines: the text, and a caret under the place.
} PtxError;

// Returns NULL and fills `error` if the text is not PTX. The module keeps a copy of it.
PtxModule *ptx_parse(const char *text, PtxError *error);
void ptx_free(PtxModule *module);

// Whether the opcode, less its modifiers, is `base`.
bool ptx_opcode_is(const PtxInstruction *instruction, const char *base);

// Whether it is a volatile "ld" or "st", as `base` says, with its two operands.
bool ptx_is_volatile(const PtxInstruction *instruction, const char *base);

// Whether it is a fence, or an access that releases, as an arrival at an mbarrier does.
bool ptx_publishes(const PtxInstruction *instruction);

#endif
