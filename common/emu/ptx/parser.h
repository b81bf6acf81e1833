// What the three parts of the parser share: parse_module.c, parse_body.c and parse_operand.c.
#ifndef PTX_PARSER_H
#define PTX_PARSER_H

#include "emu/ptx/lexer.h"

// A name declared inside a function. `%r<5>` is one declaration, of %r0 to %r4.
typedef struct {
    EmuText name;
    uint32_t range; // 0 for a single name.
    PtxOperand meaning;
} PtxDeclaration;

typedef struct {
    PtxLexer lexer;
    PtxModule *module;
    EmuTable latest_locations;      // File, line and column to the latest .loc that named them.
    EMU_ARRAY(PtxOperand) operands; // A stack of the lists being read.
    EMU_ARRAY(PtxInitializer) initializers;

    // The function being read.
    EMU_ARRAY(PtxDeclaration) declarations; // Those in scope, innermost last.
    EMU_ARRAY(PtxType) registers;
    EMU_ARRAY(PtxInstruction) instructions;
    EMU_ARRAY(uint32_t) instruction_scopes;
    EMU_ARRAY(uint32_t) scope_parents; // Scope 0 is the function's own.
    EmuTable labels;                   // Name and scope to instruction + 1.
    uint32_t location, first_location;

    uint32_t lines_before; // Those of the text that end before `counted`.
    const char *counted;
} PtxParser;

// Whether a state space comes next, as at the start of a variable.
bool ptx_at_variable(const PtxParser *parser);

// Reads a variable, without the ";" or "," that follows, and declares it in the current function.
void ptx_parse_function_variable(PtxParser *parser);

void ptx_parse_body(PtxParser *parser, PtxFunction *function);

// `depth` counts the brackets already open.
PtxOperand ptx_parse_operand(PtxParser *parser, int depth);

// Reads operands up to and including `closer`, as one PTX_LIST.
PtxOperand ptx_parse_operands(PtxParser *parser, const char *closer, int depth);

// Refuses one more level of braces or brackets if `depth` is already the limit.
void ptx_check_nesting(PtxParser *parser, int depth);

#endif
