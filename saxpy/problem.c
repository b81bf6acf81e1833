#include "problem.h"

#include "CycleTimer.h"
#include "saxpy.h"

#include <float.h>
#include <math.h>

static const LabOption options[] = {
    LAB_ARRAYSIZE_OPTION("100M", "1M", 1 << 30, "elements"),
    {.name = "memory",
     .type = LAB_CHOICE,
     .value_name = "pageable|pinned",
     .help = "the kind of host memory; without this flag, each in turn"},
    {.name = "timer",
     .type = LAB_CHOICE,
     .value_name = "trip|kernel",
     .fallback = "trip",
     .help = "which of your two timers `make bench` compares"},
    {0},
};

static LabPlan plan(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize");
    const uint64_t bytes = n * sizeof(float);
    const LabMemory memory = lab_case_is(test, "memory", "pinned") ? LAB_PINNED : LAB_ON_HOST;
    const LabPlan plan = {
        .function = "saxpyCuda",
        .sizes = {n, lab_case_is(test, "timer", "kernel")},
        .buffers[X] = {"x", LAB_INPUT, LAB_FLOAT, .count = n, .memory = memory},
        .buffers[Y] = {"y", LAB_INPUT, LAB_FLOAT, .count = n, .memory = memory},
        .buffers[RESULT] = {"result", LAB_OUTPUT, LAB_FLOAT, .count = n, .memory = memory},
        .buffers[ALPHA] = {"alpha", LAB_GIVEN, LAB_FLOAT, .count = 1, .memory = LAB_BY_VALUE},
        .buffers[TIMES] = {"times", LAB_OUTPUT, LAB_BYTE, .count = sizeof(SaxpyTimes),
                           .memory = LAB_BY_VALUE},
        .allowance = {.kernel_read_bytes = 2 * bytes, .kernel_written_bytes = bytes},
        .least_bytes = 3 * bytes,
        .self_timed = true,
        .times_kernels = lab_case_is(test, "timer", "kernel"),
    };
    return lab_title(plan, "saxpy of %d elements", n);
}

static double x_at(const LabData *data, size_t i)
{
    return lab_random_float(data->seed, 2 * i + 1, -100, 100);
}

static double y_at(const LabData *data, size_t i)
{
    return lab_random_float(data->seed, 2 * i + 2, -100, 100);
}

static void make_inputs(const LabData *data)
{
    lab_fill(data, X, x_at);
    lab_fill(data, Y, y_at);
    // Of either sign, and well away from 0 and 1, at which mistakes would not show.
    const float alpha = lab_random_float(data->seed, 0, -2.5f, 2.5f);
    *(float *)data->before[ALPHA] = alpha + copysignf(1.5f, alpha);
}

// A fused multiply-add rounds once where the CPU rounds twice.
LabExpected saxpy_expected(float alpha, float x, float y)
{
    return (LabExpected){alpha * x + y, 4 * FLT_EPSILON * (fabsf(alpha * x) + fabsf(y))};
}

static LabExpected expect_cell(const LabData *data, size_t row, size_t i)
{
    const float *alpha = data->before[ALPHA], *x = data->before[X], *y = data->before[Y];
    (void)row;
    return saxpy_expected(*alpha, x[i], y[i]);
}

static SaxpyTimes reported;

void saxpy_report_times(double kernel_ms, double total_ms)
{
    reported = (SaxpyTimes){reported.calls + 1, kernel_ms, total_ms, 0};
}

void lab_call(LabCall *call)
{
    void **buffers = call->buffers;
    reported = (SaxpyTimes){0};
    const double start_s = cycle_timer_seconds();
    saxpyCuda(call->sizes[0], *(float *)buffers[ALPHA], buffers[X], buffers[Y], buffers[RESULT]);
    reported.call_ms = 1e3 * (cycle_timer_seconds() - start_s);
    *(SaxpyTimes *)buffers[TIMES] = reported;
    call->elapsed_ms = call->sizes[1] ? reported.kernel_ms : reported.total_ms;
}

const LabProblem lab_problem = {
    .summary =
        "Runs result = alpha * x + y on the device, checks it, and shows where the time goes.",
    .options = options,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_cell = expect_cell,
    .advise = saxpy_advise,
    .judge_method = saxpy_judge_timers,
    .instruction_budget = 100000000,
};
