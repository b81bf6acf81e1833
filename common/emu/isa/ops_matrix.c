// What the tensor cores compute. The PTX ISA leaves the order and the rounding of the sums open.
// Here each is made in double precision and rounded once: towards zero for a single, as the cards
// do, so that errors are no kinder than theirs.
#include "emu/isa/access.h"
#include "emu/isa/formats.h"
#include "emu/isa/matrix.h"

#include <math.h>

#define READ(Type, expression)                                                                     \
    for (uint32_t i = 0; i < count; i++) {                                                         \
        Type raw;                                                                                  \
        memcpy(&raw, bytes + matrix->places[i] * sizeof raw, sizeof raw);                          \
        values[i] = (expression);                                                                  \
    }                                                                                              \
    return

// Gathering and converting are apart, since only the second can use vectors.
EMU_INLINE void read_halves(const uint8_t *bytes, const EmuMatrix *matrix, uint32_t count,
                            double *restrict values)
{
    uint16_t halves[EMU_MATRIX_MAX_ELEMENTS];
    for (uint32_t i = 0; i < count; i++)
        memcpy(&halves[i], bytes + matrix->places[i] * sizeof *halves, sizeof *halves);
    for (uint32_t i = 0; i < count; i++)
        values[i] = emu_half_to_single(halves[i]);
}

EMU_INLINE void read_matrix(const EmuMatrix *matrix, const uint32_t *inputs, uint32_t count,
                            double *restrict values)
{
    const uint8_t *bytes = (const uint8_t *)(inputs + matrix->first_row * EMU_WARP_SIZE);
    switch (matrix->element) {
    case EMU_F16: read_halves(bytes, matrix, count, values); return;
    case EMU_BF16: READ(uint16_t, emu_single_of((uint32_t)raw << 16));
    case EMU_TF32: READ(uint32_t, emu_single_of(raw & 0xFFFFE000));
    case EMU_S8: READ(int8_t, raw);
    case EMU_U8: READ(uint8_t, raw);
    case EMU_S32: READ(int32_t, raw);
    default: READ(float, raw);
    }
}

static inline uint32_t single_towards_zero(double value)
{
    const float nearest = (float)value;
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    const double size = fabsf(nearest);
    const uint32_t too_far = (size > fabs(value)) & (size != INFINITY);
    return value != value ? INT32_MAX : bits - too_far;
}

static uint32_t integer_of(double value, bool saturates)
{
    return (int64_t)(saturates ? fmax(fmin(value, INT32_MAX), INT32_MIN) : value);
}

EMU_INLINE void write_result(const EmuMatrixOp *op, const double *values, uint32_t *outputs)
{
    const uint32_t count = op->m * op->n;
    if (op->d.element == EMU_F32) {
        uint32_t singles[EMU_MATRIX_MAX_ELEMENTS];
        for (uint32_t i = 0; i < count; i++)
            singles[i] = single_towards_zero(values[i]);
        for (uint32_t i = 0; i < count; i++)
            outputs[op->d.places[i]] = singles[i];
        return;
    }
    const EmuInstruction to_half = {.type = {PTX_FLOAT, 16}, .source_type = {PTX_FLOAT, 64}};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = op->d.places[i];
        if (op->d.element == EMU_S32) {
            outputs[place] = integer_of(values[i], op->saturates);
        } else {
            uint64_t bits;
            memcpy(&bits, &values[i], sizeof bits);
            const uint16_t half = emu_lane_convert(&to_half, &bits);
            memcpy((uint8_t *)outputs + place * sizeof half, &half, sizeof half);
        }
    }
}

// Every m and every n is a multiple of these. So many sums fit in registers, and keep the adders
// busy while each waits for its last term.
enum { PATCH_ROWS = 8, PATCH_COLUMNS = 4 };

EMU_INLINE void add_to_patch(const double *a, const double *b, double *sums, size_t n, size_t k)
{
    typedef double Row __attribute__((vector_size(PATCH_COLUMNS * sizeof(double))));
    Row patch[PATCH_ROWS], of_b;
    for (size_t row = 0; row < PATCH_ROWS; row++)
        memcpy(&patch[row], &sums[row * n], sizeof(Row));
    for (size_t i = 0; i < k; i++) {
        memcpy(&of_b, &b[i * n], sizeof of_b);
        for (size_t row = 0; row < PATCH_ROWS; row++)
            // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all were read.
            patch[row] += a[row * k + i] * of_b;
    }
    for (size_t row = 0; row < PATCH_ROWS; row++)
        memcpy(&sums[row * n], &patch[row], sizeof(Row));
}

EMU_VECTORISED static void multiply(const EmuMatrixOp *op, const uint32_t *inputs,
                                    uint32_t *outputs)
{
    double a[EMU_WARP_SIZE * EMU_MATRIX_MAX_DEPTH], b[EMU_MATRIX_MAX_ELEMENTS];
    double sums[EMU_MATRIX_MAX_ELEMENTS];
    const size_t m = op->m, n = op->n, k = op->k;
    read_matrix(&op->a, inputs, m * k, a);
    read_matrix(&op->b, inputs, k * n, b);
    if (op->may_skip_c && !inputs[(op->input_rows - 1) * EMU_WARP_SIZE])
        memset(sums, 0, m * n * sizeof *sums);
    else
        read_matrix(&op->c, inputs, m * n, sums);
    for (size_t i = 0; op->negates && i < m * k; i++)
        a[i] = -a[i];
    for (size_t row = 0; row < m; row += PATCH_ROWS)
        for (size_t column = 0; column < n; column += PATCH_COLUMNS)
            add_to_patch(&a[row * k], &b[column], &sums[row * n + column], n, k);
    write_result(op, sums, outputs);
}

static inline void rearrange(const EmuMatrixOp *op, const uint32_t *inputs, uint32_t *outputs,
                             size_t bytes)
{
    for (size_t i = 0; i < op->output_rows * emu_row_bytes(EMU_BANK_WORD) / bytes; i++)
        memcpy((uint8_t *)outputs + i * bytes, (const uint8_t *)inputs + op->sources[i] * bytes,
               bytes);
}

void emu_matrix_apply(const EmuMatrixOp *op, const uint32_t *inputs, uint32_t *outputs)
{
    if (!op->sources)
        multiply(op, inputs, outputs);
    else if (op->element_bytes == 1)
        rearrange(op, inputs, outputs, 1);
    else if (op->element_bytes == 2)
        rearrange(op, inputs, outputs, 2);
    else
        rearrange(op, inputs, outputs, 4);
}

// With part of a warp, the other lanes' rows may be in use, and what the part gets means nothing.
void emu_op_matrix(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuMatrixOp *op = instruction->matrix;
    if (lanes == EMU_ALL_LANES) {
        if (!op->sources)
            step->device->counts.matrix_multiply_adds += (uint64_t)op->m * op->n * op->k;
        emu_matrix_apply(op, emu_row(step, emu_matrix_row(step, 0)),
                         emu_row(step, emu_matrix_row(step, op->input_rows)));
        return;
    }
    EMU_PUBLISH(step->device, partial_warp, step, emu_site_of(step, instruction), lanes);
    for (uint32_t row = 0; row < op->output_rows; row++)
        emu_fill(step, emu_matrix_row(step, op->input_rows + row), 0, lanes);
}
