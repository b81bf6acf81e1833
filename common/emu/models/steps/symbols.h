// What a module's debugging information says of its variables: their names, types, scopes and
// homes. A module that was not compiled with -G has none.
//
// A position is the index of a PTX instruction in its function.
#ifndef EMU_STEPS_SYMBOLS_H
#define EMU_STEPS_SYMBOLS_H

#include "emu/ir/ir.h"
#include "emu/models/steps/types.h"

typedef struct {
    const char *name, *function; // The function may have been inlined.
    const char *file;
    uint32_t line;
    uint32_t begin, end; // Its scope.
    StepsType type;
    int parameter; // Which of a kernel's; otherwise -1.
    bool in_frame, is_constant;
    uint64_t value; // Its offset in the local frame, or the constant.
} StepsVariable;

// From one position up to another, a variable is in a register, or is a constant. -G gives each
// assignment a register of its own, so a variable has many of these.
typedef struct {
    uint32_t variable;
    uint32_t begin, end;
    bool is_constant;
    uint64_t value; // The register's index, or the constant.
} StepsBinding;

typedef struct {
    EMU_ARRAY(StepsVariable) variables; // Outer scopes first.
    EMU_ARRAY(StepsBinding) bindings;
} StepsScopes;

typedef struct {
    const EmuModule *module;
    Dwarf dwarf;
    EmuTable entries;        // A function's or a variable's PTX name to its entry's index + 1.
    StepsScopes **functions; // NULL until asked for.
} StepsSymbols;

StepsSymbols *steps_symbols_new(const EmuModule *module);
void steps_symbols_free(StepsSymbols *symbols);

// Leaves out the variables of the toolkit's functions.
const StepsScopes *steps_scopes_of(StepsSymbols *symbols, const EmuFunction *function);

// Where the type of a shared, constant or global variable has its entry; 0 if that is not known.
uint32_t steps_type_of_symbol(const StepsSymbols *symbols, const PtxVariable *variable);

#endif
