// The cells of a buffer as doubles, which hold every type but a word exactly.
#ifndef LAB_NUMBER_H
#define LAB_NUMBER_H

#include "harness/kit/plan.h"

// IEEE 754 binary16, as CUDA's __half holds it. Rounds to nearest, ties to even.
typedef uint16_t LabHalf;
double lab_from_half(LabHalf half);
LabHalf lab_to_half(double value);

// Every half's value, indexed by its bits: for loops in which converting would take most time.
const float *lab_half_table(void);

static inline double lab_cell(LabType type, const void *cells, size_t index)
{
    switch (type) {
    case LAB_INT: return ((const int *)cells)[index];
    case LAB_UNSIGNED: return ((const unsigned *)cells)[index];
    case LAB_BYTE: return ((const unsigned char *)cells)[index];
    case LAB_FLOAT: return ((const float *)cells)[index];
    case LAB_HALF: return lab_from_half(((const LabHalf *)cells)[index]);
    default: return (double)((const uint64_t *)cells)[index];
    }
}

// The value must be in the type's range.
static inline void lab_set_cell(LabType type, void *cells, size_t index, double value)
{
    switch (type) {
    case LAB_INT: ((int *)cells)[index] = (int)value; break;
    case LAB_UNSIGNED: ((unsigned *)cells)[index] = (unsigned)value; break;
    case LAB_BYTE: ((unsigned char *)cells)[index] = (unsigned char)value; break;
    case LAB_FLOAT: ((float *)cells)[index] = (float)value; break;
    case LAB_HALF: ((LabHalf *)cells)[index] = lab_to_half(value); break;
    default: ((uint64_t *)cells)[index] = (uint64_t)value;
    }
}

static inline bool lab_type_is_real(LabType type)
{
    return type == LAB_FLOAT || type == LAB_HALF;
}

// Whether the cell still holds its poison. A byte never does, since any value may be meant.
bool lab_cell_is_unwritten(LabType type, const void *cells, size_t index);

// NaN is close to nothing, and an infinity only to itself, whatever the bound.
static inline bool lab_is_close(double actual, double expected, double bound)
{
    const double error = __builtin_fabs(actual - expected);
    return actual == expected || (error <= bound && __builtin_isfinite(error));
}

#endif
