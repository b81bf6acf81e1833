#include "problem.h"

#include "transpose.h"

#include <limits.h>

enum { RANDOM, EXAMPLE };

// Reading down a column misses the host's caches, so a large output is compared in part.
enum { SAMPLED_FROM_CELLS = 1 << 25, SAMPLED_ROWS = 512 };

static const LabOption options[] = {
    LAB_SIZE_OPTION("rows", 'r', "8192", "200", INT_MAX, "rows of the input"),
    LAB_SIZE_OPTION("columns", 'c', "8192", "300", INT_MAX, "cells in a row of the input"),
    LAB_INPUT_OPTION("random|example", "random is from -100 to 100; example counts 1 2 3 ..."),
    {0},
};

static const char *refuse(const LabCase *test)
{
    const long long cells = lab_case_integer(test, "rows") * lab_case_integer(test, "columns");
    return cells > INT_MAX ? "--rows times --columns must be below 2^31" : NULL;
}

static LabPlan plan(const LabCase *test)
{
    const int rows = lab_case_int(test, "rows"), columns = lab_case_int(test, "columns");
    const uint64_t cells = (uint64_t)rows * columns, bytes = sizeof(float) * cells;
    // One row or one column is its own transpose, and a copy may place the diagonal of the rest.
    const uint64_t moved = rows > 1 && columns > 1 ? bytes / 4 : 0;
    const LabPlan plan = {
        .function = "transpose",
        .sizes = {rows, columns},
        .buffers[IN] = {"in", LAB_INPUT, LAB_FLOAT, .rows = rows, .columns = columns},
        .buffers[OUT] = {"out", LAB_OUTPUT, LAB_FLOAT, .rows = columns, .columns = rows},
        .allowance = {.kernel_read_bytes = moved, .kernel_written_bytes = moved},
        .least_bytes = 2 * bytes,
        .traffic = "one read and one write a cell",
        .sampled_rows = cells >= SAMPLED_FROM_CELLS ? SAMPLED_ROWS : 0,
    };
    return lab_title(plan, "transpose of %d x %d", rows, columns);
}

static double counted(const LabData *data, size_t index)
{
    (void)data;
    return (double)index + 1;
}

static void make_inputs(const LabData *data)
{
    if (data->kind == EXAMPLE)
        lab_fill(data, IN, counted);
    else
        lab_fill_uniform(data, IN, -100, 100);
}

// Moving a float rounds nothing, so the error's bound is 0.
static LabExpected expect_cell(const LabData *data, size_t out_row, size_t out_column)
{
    const float *in = data->before[IN];
    return (LabExpected){in[out_column * data->plan.sizes[1] + out_row], 0};
}

void lab_call(LabCall *call)
{
    transpose(call->buffers[IN], call->sizes[0], call->sizes[1], call->buffers[OUT]);
}

const LabProblem lab_problem = {
    .summary = "Runs your transpose, checks it, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_cell = expect_cell,
    .advise = transpose_advise,
};
