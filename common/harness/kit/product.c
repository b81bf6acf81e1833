#include "harness/kit/product.h"

#include "harness/kit/number.h"

#include <limits.h>
#include <math.h>

enum { COMPARED_TERMS = 1 << 29, LEAST_SAMPLED_ROWS = 16 };

LabPlan lab_product_plan(LabType operands, int m, int n, int k)
{
    const uint64_t row_terms = (uint64_t)n * k, affordable_rows = COMPARED_TERMS / row_terms;
    const LabPlan plan = {
        .sizes = {m, n, k},
        .buffers[LAB_A] = {"a", LAB_INPUT, operands, .rows = m, .columns = k},
        .buffers[LAB_B] = {"b", LAB_INPUT, operands, .rows = k, .columns = n},
        .buffers[LAB_C] = {"c", LAB_OUTPUT, LAB_FLOAT, .rows = m, .columns = n},
        .least_bytes =
            lab_type_bytes(operands) * ((uint64_t)m * k + row_terms) + sizeof(float) * m * n,
        .operations = 2 * row_terms * m,
        .sampled_rows = affordable_rows > LEAST_SAMPLED_ROWS ? affordable_rows : LEAST_SAMPLED_ROWS,
    };
    return lab_title(plan, "(%d x %d) (%d x %d)", m, k, k, n);
}

const char *lab_product_refuse(const LabCase *test)
{
    const long long m = lab_case_integer(test, "m"), n = lab_case_integer(test, "n"),
                    k = lab_case_integer(test, "k");
    return m * n > INT_MAX || m * k > INT_MAX || k * n > INT_MAX
               ? "each matrix must have fewer than 2^31 cells"
               : NULL;
}

void lab_product_row(const LabData *data, const LabAnswer *answer, double rounding,
                     double exact_below)
{
    const LabType type = data->plan.buffers[LAB_A].type;
    const float *from_half = type == LAB_HALF ? lab_half_table() : NULL;
    const size_t n = data->plan.sizes[1], k = data->plan.sizes[2];
    const float *floats = data->before[LAB_B];
    const LabHalf *halves = data->before[LAB_B];
    double *restrict values = answer->values, *restrict magnitudes = answer->bounds;
    for (size_t i = 0; i < k; i++) {
        const double factor = lab_cell(type, data->before[LAB_A], answer->row * k + i);
        for (size_t column = 0, at = i * n; column < n; column++, at++) {
            const double term = factor * (from_half ? from_half[halves[at]] : floats[at]);
            values[column] += term;
            magnitudes[column] += fabs(term);
        }
    }
    // A term is rounded once as it is made, and in at most k additions.
    const double growth = expm1((double)(k + 1) * rounding);
    for (size_t column = 0; column < n; column++)
        answer->bounds[column] =
            magnitudes[column] <= exact_below ? 0 : growth * magnitudes[column];
}
