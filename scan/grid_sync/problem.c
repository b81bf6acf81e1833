#include "problem.h"

#include "grid_sync.h"

enum { ONES, RANDOM, WIDE, EXAMPLE };
enum { WIDE_REACH = 1000000000 }; // Twice this fits an int.

static const LabOption options[] = {
    {.name = "part",
     .letter = 'p',
     .type = LAB_CHOICE,
     .value_name = "launches|grid_sync|own_barrier",
     .help = "run only this part; without it, all three side by side"},
    LAB_ARRAYSIZE_OPTION("1M", "50k", 1 << 30, "elements"),
    LAB_INPUT_OPTION(
        "ones|random|wide|example",
        "random is from -99 to 99, wide fills an int, and example repeats 3 1 4 1 5 9 2 6"),
    {0},
};

static const char *refuse(const LabCase *test)
{
    return lab_case_has(test, "profile") && !lab_case_has(test, "part") ? "--profile needs --part"
                                                                        : NULL;
}

static LabPlan plan(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize"), part = lab_case_choice(test, "part");
    const LabPlan plan = {
        .function =
            (const char *[]){"scan_by_launches", "scan_by_grid_sync", "scan_by_own_barrier"}[part],
        .sizes = {n, part},
        .buffers[DATA] = {"data", LAB_IN_OUT, LAB_INT, .count = n},
        .least_bytes = 2 * sizeof(int) * n,
        .operations = n - 1,
    };
    return lab_title(plan, "scan of %d", n);
}

static double input_at(const LabData *data, size_t i)
{
    static const int example[] = {3, 1, 4, 1, 5, 9, 2, 6};
    return data->kind == RANDOM    ? lab_random_nonzero(data->seed, i, 99)
           : data->kind == WIDE    ? lab_random_step(data->seed, i, WIDE_REACH)
           : data->kind == EXAMPLE ? example[i % LAB_COUNT(example)]
                                   : 1;
}

static void make_inputs(const LabData *data)
{
    lab_fill(data, DATA, input_at);
}

static void expect_row(const LabData *data, const LabAnswer *answer)
{
    const unsigned *input = data->before[DATA]; // So that sums wrap, as the device's do.
    unsigned *sums = answer->cells, sum = 0;
    for (int i = 0, n = data->plan.sizes[0]; i < n; i++)
        sums[i] = sum += input[i];
}

void lab_call(LabCall *call)
{
    void (*const parts[])(int *, int) = {scan_by_launches, scan_by_grid_sync, scan_by_own_barrier};
    parts[call->sizes[1]](call->buffers[DATA], call->sizes[0]);
}

const LabProblem lab_problem = {
    .summary = "Runs your Sklansky scan with each kind of barrier, checks it, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_row = expect_row,
    .advise = grid_scan_advise,
    .judge_method = grid_scan_judge_method,
};
