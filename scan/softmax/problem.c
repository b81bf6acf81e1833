#include "problem.h"

#include "softmax.h"

#include <math.h>

enum { MAX_CELLS = 1 << 30, SHUFFLES_FROM_COLUMNS = 128 };

static const LabOption options[] = {
    LAB_SIZE_OPTION("rows", 'r', "1000", "100", MAX_CELLS, "rows"),
    LAB_SIZE_OPTION("columns", 'c', "1024", NULL, 131072, "cells in a row"),
    LAB_INPUT_OPTION(
        SOFTMAX_KINDS,
        "random is from -5 to 5 and uniform from 0 to 1; example repeats 1 2 3 4; peak has "
        "its maximum in each warp in turn; masked holds -inf"),
    {0},
};

static const char *refuse(const LabCase *test)
{
    const long long cells = lab_case_integer(test, "rows") * lab_case_integer(test, "columns");
    return cells > MAX_CELLS ? "--rows times --columns must be at most 2^30" : NULL;
}

static LabPlan plan(const LabCase *test)
{
    const int rows = lab_case_int(test, "rows"), columns = lab_case_int(test, "columns");
    const uint64_t bytes = sizeof(float) * rows * columns;
    const uint64_t moved = columns > 1 ? bytes : 0; // A row of one is 1, whatever it holds.
    const LabPlan plan = {
        .function = "softmax_rows",
        .sizes = {rows, columns},
        .buffers[INPUT] = {"input", LAB_INPUT, LAB_FLOAT, .rows = rows, .columns = columns},
        .buffers[OUTPUT] = {"output", LAB_OUTPUT, LAB_FLOAT, .rows = rows, .columns = columns,
                            .relative = SOFTMAX_TOLERANCE, .absolute = SOFTMAX_NEGLIGIBLE},
        .allowance = {bytes / 4, bytes / 4, moved, moved},
        .least_bytes = 2 * bytes,
        .operations = 3ull * rows * columns, // An exponential, an addition and a division.
        .traffic = "one read and one write a cell",
    };
    return lab_title(plan, "softmax of %d x %d", rows, columns);
}

static void expect_row(const LabData *data, const LabAnswer *answer)
{
    const int columns = data->plan.sizes[1];
    const float *input = (const float *)data->before[INPUT] + answer->row * columns;
    double maximum = -INFINITY, sum = 0;
    for (int column = 0; column < columns; column++)
        maximum = input[column] > maximum ? input[column] : maximum;
    for (int column = 0; column < columns; column++)
        sum += answer->values[column] = exp(input[column] - maximum);
    for (int column = 0; column < columns; column++)
        answer->values[column] /= sum;
}

static void require_shuffles(const LabData *data, LabVerdict *verdict)
{
    const int columns = data->plan.sizes[1];
    if (!data->result->emulated || columns < SHUFFLES_FROM_COLUMNS ||
        data->result->counts.warp_collectives > 0)
        return;
    LabFinding *finding =
        lab_wrong_answer(verdict, "rows of %d were reduced without a single shuffle", columns);
    lab_advise(finding, "The answer is right, but this lab asks for warp reductions.");
}

void lab_call(LabCall *call)
{
    softmax_rows(call->buffers[INPUT], call->sizes[0], call->sizes[1], call->buffers[OUTPUT]);
}

const LabProblem lab_problem = {
    .summary = "Runs your row softmax, checks it against float64, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = softmax_make_inputs,
    .expect_row = expect_row,
    .advise = softmax_advise,
    .judge_method = require_shuffles,
};
