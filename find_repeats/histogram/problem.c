#include "problem.h"

#include "harness/kit/parallel.h"

#include <stdatomic.h>

// The host may add up the bins of a grid of this many blocks, however short the input.
enum { FIXED_GRID_BLOCKS = 256, BINS_BYTES = BINS * sizeof(unsigned) };

static const LabOption options[] = {
    LAB_ARRAYSIZE_OPTION("64M", "100k", 1 << 30, "bytes"),
    LAB_INPUT_OPTION(HISTOGRAM_KINDS, "in skewed half are 0; runs are 37 long; ramp counts 0 to "
                                      "255 over and over; example repeats 2 0 2 3 2 0 1 2"),
    {0},
};

static LabPlan plan(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize");
    const LabPlan plan = {
        .function = "histogram",
        .sizes = {n},
        .buffers[IN] = {"in", LAB_INPUT, LAB_BYTE, .count = n},
        .buffers[COUNTS] = {"bins", LAB_OUTPUT, LAB_UNSIGNED, .count = BINS},
        .allowance = {n / 4 + FIXED_GRID_BLOCKS * BINS_BYTES, n / 16 + BINS_BYTES},
        .least_bytes = n,
        .traffic = "one read a byte",
    };
    return lab_title(plan, "histogram of %d", n);
}

typedef struct {
    const unsigned char *in;
    atomic_uint bins[BINS];
} Counting;

static void count_part(size_t begin, size_t end, void *context)
{
    Counting *counting = context;
    unsigned own[BINS] = {0};
    for (size_t i = begin; i < end; i++)
        own[counting->in[i]]++;
    for (int bin = 0; bin < BINS; bin++)
        counting->bins[bin] += own[bin];
}

void histogram_count(const unsigned char *in, size_t n, unsigned bins[BINS])
{
    Counting counting = {.in = in};
    lab_parallel(n, LAB_GRAIN, count_part, &counting);
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = counting.bins[bin];
}

static void expect_row(const LabData *data, const LabAnswer *answer)
{
    histogram_count(data->before[IN], (size_t)data->plan.sizes[0], answer->cells);
}

void lab_call(LabCall *call)
{
    histogram(call->buffers[IN], call->sizes[0], call->buffers[COUNTS]);
}

const LabProblem lab_problem = {
    .summary = "Runs your histogram, checks its bins, and times it.",
    .options = options,
    .plan = plan,
    .make_inputs = histogram_make_inputs,
    .expect_row = expect_row,
    .advise = histogram_advise,
};
