#include "harness/kit.h"
#include "harness/kit/product.h"
#include "tensor_matmul.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

enum { RANDOM, EXAMPLE, WHOLE, LARGE };

enum {
    PIECE = 16,
    MAX_SIDE = 65520,
    EXACT_BELOW = 1 << 23, // A tensor core keeps 24 bits of the largest of its terms and sums.
    MOST_WHOLE = 127,
    WHOLE_TILE =
        256, // No design's tile is larger, so none needs a path for edges at its multiples.
};

// A tensor core lines up a few terms with its sum, cuts each to 24 bits or more, adds them, and
// cuts again. A cut loses under 2^-23 of the largest, and there are at most two for each term.
#define TENSOR_ROUNDING 0x1p-22

#define SIDE_OPTION(long_name, short_name, on_emulator, most, what)                                \
    {                                                                                              \
        .name = (long_name), .letter = (short_name), .type = LAB_INTEGER, .value_name = "N",       \
        .fallback = "4096", .emu_fallback = (on_emulator), .min = PIECE, .max = (most),            \
        .multiple_of = PIECE, .shrinks = true, .help = (what)                                      \
    }

static const LabOption options[] = {
    SIDE_OPTION("m", 'm', "144", MAX_SIDE, "rows of a and of c"),
    SIDE_OPTION("n", 'n', "272", MAX_SIDE, "columns of b and of c"),
    SIDE_OPTION("k", 'k', "112", INT_MAX / PIECE / PIECE * PIECE, "columns of a, and rows of b"),
    LAB_INPUT_OPTION(
        "random|example|whole|large",
        "random is from -1 to 1; example makes each cell of c spell its row and "
        "column; whole has sums that floats hold exactly; large has sums beyond a half"),
    {0},
};

static LabPlan plan(const LabCase *test)
{
    LabPlan plan = lab_product_plan(LAB_HALF, lab_case_int(test, "m"), lab_case_int(test, "n"),
                                    lab_case_int(test, "k"));
    plan.function = "tensor_matmul";
    return plan;
}

// The operand of term `i` in one row of a, or in one column of b.
static double operand(const LabData *data, int buffer, size_t line, size_t i)
{
    if (data->kind == EXAMPLE) { // 100 * row + column, from the first term and the last.
        const size_t place = line % 100, last = data->plan.sizes[2] - 1;
        return buffer == LAB_A ? (i == 0 ? (double)place : i == last)
                               : (i == last ? (double)place : 100 * (i == 0));
    }
    // It does not depend on the sizes, so a case that shrinks keeps its values.
    const uint64_t stream = lab_public_random(data->seed, 2 * line + (buffer == LAB_B));
    if (data->kind == WHOLE) {
        const double reach = sqrt((double)EXACT_BELOW / data->plan.sizes[2]);
        return lab_random_nonzero(stream, i,
                                  reach < 1            ? 1
                                  : reach < MOST_WHOLE ? (int)reach
                                                       : MOST_WHOLE);
    }
    return lab_random_float(stream, i, -1, 1) * (data->kind == LARGE ? 1000.0 : 1.0);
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

// The bound grows with k, until it would let a dropped term through. So long sums are tested on
// whole numbers.
static void expect_row(const LabData *data, const LabAnswer *answer)
{
    const bool is_whole = data->kind == WHOLE || data->kind == EXAMPLE;
    lab_product_row(data, answer, TENSOR_ROUNDING, is_whole ? EXACT_BELOW : 0);
}

static void require_tensor_cores(const LabData *data, LabVerdict *verdict)
{
    const int *sizes = data->plan.sizes;
    const uint64_t done = data->result->counts.matrix_multiply_adds;
    const uint64_t needed = data->plan.operations / 2;
    if (!data->result->emulated || (sizes[0] | sizes[1] | sizes[2]) % WHOLE_TILE != 0 ||
        2 * done >= needed)
        return;
    LabFinding *finding = lab_find(verdict, "not-allowed",
                                   "the answer is right, but tensor cores did only %" PRIu64
                                   " of its %" PRIu64 " multiply-adds",
                                   done, needed);
    lab_advise(finding, "This lab asks for wmma, mma or wgmma. Plain arithmetic may do the edges.");
}

void lab_call(LabCall *call)
{
    tensor_matmul(call->buffers[LAB_A], call->buffers[LAB_B], call->sizes[0], call->sizes[1],
                  call->sizes[2], call->buffers[LAB_C]);
}

const LabProblem lab_problem = {
    .summary = "Runs your tensor_matmul, checks it against float64, and times it.",
    .options = options,
    .refuse = lab_product_refuse,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_row = expect_row,
    .advise = lab_product_advise,
    .judge_method = require_tensor_cores,
};
