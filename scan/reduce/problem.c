#include "problem.h"

#include "harness/kit/parallel.h"
#include "reduce.h"

#include <math.h>
#include <stdlib.h>

// So many totals of a grid of fixed size may be finished on the host, however short the input.
enum { FIXED_GRID_BYTES = 32 << 10 };

static const LabOption options[] = {
    LAB_ARRAYSIZE_OPTION("10M", "100k", 1 << 30, "elements"),
    LAB_INPUT_OPTION(REDUCE_KINDS,
                     "random is quarters, and huge and minute the same times 2^82 and 2^-78; "
                     "example repeats 3 1 7 0.5 4 -2 6 2; only the sums of real round"),
    {0},
};

static const char *refuse(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize"), kind = lab_case_choice(test, "input");
    if (kind == ONES && n > EXACT_UP_TO)
        return "--input ones takes at most 2^24 elements: a running sum of floats stops there";
    if ((kind == REAL || kind == EXAMPLE) && n > 1 << 16)
        return "--input real and example take at most 65536 elements: beyond that, rounding "
               "could hide a wrong sum";
    return NULL;
}

static LabPlan plan(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize");
    const uint64_t bytes = sizeof(float) * n;
    const LabPlan plan = {
        .function = "reduce",
        .sizes = {n},
        .buffers[IN] = {"in", LAB_INPUT, LAB_FLOAT, .count = n},
        .buffers[SUM] = {"sum", LAB_OUTPUT, LAB_FLOAT, .count = 1},
        .allowance = {.to_host_bytes = bytes / 4 + FIXED_GRID_BYTES},
        .least_bytes = bytes,
        .traffic = "one read an element",
    };
    return lab_title(plan, "reduce of %d", n);
}

typedef struct {
    double sum, size;
} Subtotal;

typedef struct {
    const float *in;
    Subtotal *parts;
} Adding;

static void add_part(size_t begin, size_t end, void *context)
{
    const Adding *adding = context;
    Subtotal part = {0};
    for (size_t i = begin; i < end; i++) {
        part.sum += adding->in[i];
        part.size += fabsf(adding->in[i]);
    }
    adding->parts[begin / LAB_GRAIN] = part;
}

// Doubles hold every kind's sums exactly.
static Subtotal add_up(const float *in, int n)
{
    const int count = ceil_div(n, LAB_GRAIN);
    Adding adding = {in, lab_alloc((size_t)count, sizeof(Subtotal))};
    lab_parallel((size_t)n, LAB_GRAIN, add_part, &adding);
    Subtotal all = {0};
    for (int i = 0; i < count; i++)
        all = (Subtotal){all.sum + adding.parts[i].sum, all.size + adding.parts[i].size};
    free(adding.parts);
    return all;
}

// In any order, a cell passes through at most n - 1 additions, and each rounds by at most 2^-24.
static double rounding_bound(int n, double size)
{
    const double first_order = (n - 1) * 0x1p-24;
    return first_order / (1 - first_order) * size;
}

static void judge(const LabData *data, LabVerdict *verdict)
{
    const int n = data->plan.sizes[0];
    const Subtotal all = add_up(data->before[IN], n);
    const float actual = *(const float *)data->after[SUM];
    const double bound = data->kind == REAL ? rounding_bound(n, all.size) : 0;
    if (lab_is_close(actual, all.sum, bound))
        return;
    const char *title = data->plan.title;
    LabFinding *finding =
        lab_cell_is_unwritten(LAB_FLOAT, data->after[SUM], 0)
            ? lab_wrong_answer(verdict, "%s: the sum is unwritten, expected %.9g", title, all.sum)
            : lab_wrong_answer(verdict, "%s: the sum is %.9g, expected %.9g", title, actual,
                               all.sum);
    lab_point_at(data->after[SUM]);
    const WrongSum wrong = {data->before[IN], n, data->kind, actual, all.sum, bound, all.size};
    reduce_advise(&wrong, finding);
}

void lab_call(LabCall *call)
{
    reduce(call->buffers[IN], call->sizes[0], call->buffers[SUM]);
}

const LabProblem lab_problem = {
    .summary = "Runs your reduce, checks its sum, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = reduce_make_inputs,
    .judge = judge,
};
