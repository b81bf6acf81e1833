#include "harness/kit.h"
#include "harness/kit/product.h"
#include "matmul.h"

#include <limits.h>
#include <math.h>

enum { RANDOM, EXAMPLE, WHOLE, SCALED };

enum {
    MAX_SIDE = 65535,
    EXACT_BELOW = 1 << 24, // A float holds every whole number up to this.
    WIDE = 4096,           // Beyond half of this, an odd number fits neither a half nor TF32.
};
#define FLOAT_ROUNDING 0x1p-24

static const LabOption options[] = {
    LAB_SIZE_OPTION("m", 'm', "4096", "150", MAX_SIDE, "rows of a and of c"),
    LAB_SIZE_OPTION("n", 'n', "4096", "200", MAX_SIDE, "columns of b and of c"),
    LAB_SIZE_OPTION("k", 'k', "4096", "100", INT_MAX, "columns of a, and rows of b"),
    LAB_INPUT_OPTION("random|example|whole|scaled",
                     "random is from -1 to 1; example counts 1 2 3 ...; whole has sums that floats "
                     "hold exactly; scaled has rows and columns of very different sizes"),
    {0},
};

static LabPlan plan(const LabCase *test)
{
    LabPlan plan = lab_product_plan(LAB_FLOAT, lab_case_int(test, "m"), lab_case_int(test, "n"),
                                    lab_case_int(test, "k"));
    plan.function = "matmul";
    return plan;
}

// The operand of term `i` in one row of a, or in one column of b.
static double operand(const LabData *data, int buffer, size_t line, size_t i)
{
    const size_t n = data->plan.sizes[1], k = data->plan.sizes[2];
    if (data->kind == EXAMPLE)
        return (double)(buffer == LAB_A ? line * k + i : i * n + line) + 1;

    // It does not depend on the sizes, so a case that shrinks keeps its values.
    const uint64_t stream = lab_public_random(data->seed, 2 * line + (buffer == LAB_B));
    if (data->kind == WHOLE) {
        // Each term has one wide operand, a's and b's by turns, and the other is 1 or -1.
        const size_t reach = k < EXACT_BELOW ? EXACT_BELOW / k : 1;
        const bool is_wide = i % 2 == (buffer == LAB_B);
        return lab_random_nonzero(stream, i, !is_wide ? 1 : reach < WIDE ? (int)reach : WIDE);
    }
    const int exponent = data->kind == SCALED ? (int)(line % 3) * 25 - 25 : 0;
    return ldexp(lab_random_float(stream, i, -1, 1), exponent);
}

static double cell_of_a(const LabData *data, size_t index)
{
    return operand(data, LAB_A, index / data->plan.sizes[2], index % data->plan.sizes[2]);
}

static double cell_of_b(const LabData *data, size_t index)
{
    return operand(data, LAB_B, index % data->plan.sizes[1], index / data->plan.sizes[1]);
}

static void make_inputs(const LabData *data)
{
    lab_fill(data, LAB_A, cell_of_a);
    lab_fill(data, LAB_B, cell_of_b);
}

// The bound grows with k, until it would let TF32 through. So long sums are tested on whole
// numbers.
static void expect_row(const LabData *data, const LabAnswer *answer)
{
    lab_product_row(data, answer, FLOAT_ROUNDING, data->kind == WHOLE ? EXACT_BELOW : 0);
}

void lab_call(LabCall *call)
{
    matmul(call->buffers[LAB_A], call->buffers[LAB_B], call->sizes[0], call->sizes[1],
           call->sizes[2], call->buffers[LAB_C]);
}

const LabProblem lab_problem = {
    .summary = "Runs your matmul, checks it against float64, and times it.",
    .options = options,
    .refuse = lab_product_refuse,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_row = expect_row,
    .advise = lab_product_advise,
};
