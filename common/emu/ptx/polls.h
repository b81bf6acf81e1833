// Tells a volatile load that polls a flag from one that fetches data. Only a flag's value is
// tested.
#ifndef PTX_POLLS_H
#define PTX_POLLS_H

#include "emu/ptx/ptx.h"

// For each of the function's registers, whether its value may be tested: it goes into a comparison,
// other than one that only picks the larger or the smaller value, or into a compare-and-swap, or
// leaves for where it cannot be followed. The caller frees the array.
uint8_t *ptx_tested_registers(const PtxFunction *function);

// Whether any of the registers that `operand` names is marked in that array.
bool ptx_is_tested(const uint8_t *tested, PtxOperand operand);

#endif
