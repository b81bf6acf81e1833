#include "problem.h"

#include "blur.h"

#include <limits.h>
#include <math.h>

enum { RANDOM, EXAMPLE, POINT };
enum { MAX_SIDE = 65535, COMPARED_TERMS = 1 << 27, LEAST_SAMPLED_ROWS = 16 };
#define FLOAT_ROUNDING 0x1p-24

static const LabOption options[] = {
    LAB_SIZE_OPTION("width", 'x', "8192", "300", MAX_SIDE, "pixels in a row"),
    LAB_SIZE_OPTION("height", 'y', "8192", "200", MAX_SIDE, "rows"),
    LAB_SIZE_OPTION("radius", 'r', "4", NULL, MAX_RADIUS, "pixels to each side"),
    LAB_INPUT_OPTION("random|example|point",
                     "random has pixels from 0 to 1, and weights of either sign; example counts "
                     "1 2 3 ... in both; point is black but for its middle pixel"),
    {0},
};

static const char *refuse(const LabCase *test)
{
    const long long pixels = lab_case_integer(test, "width") * lab_case_integer(test, "height");
    return pixels > INT_MAX ? "--width times --height must be below 2^31" : NULL;
}

static LabPlan plan(const LabCase *test)
{
    const int width = lab_case_int(test, "width"), height = lab_case_int(test, "height");
    const int radius = lab_case_int(test, "radius"), taps = 2 * radius + 1;
    const int affordable_rows = COMPARED_TERMS / (width * taps * taps);
    const uint64_t bytes = sizeof(float) * width * height;
    // However small the image, the host may read the weights, and send back a table of their
    // products, even one of doubles that is sized for the largest radius.
    const uint64_t table_bytes = sizeof(double) * (2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1);
    const LabPlan plan = {
        .function = "blur",
        .sizes = {width, height, radius},
        .buffers[IN] = {"in", LAB_INPUT, LAB_FLOAT, .rows = height, .columns = width},
        .buffers[WEIGHTS] = {"weights", LAB_INPUT, LAB_FLOAT, .count = taps},
        .buffers[OUT] = {"out", LAB_OUTPUT, LAB_FLOAT, .rows = height, .columns = width},
        .allowance = {bytes / 4 + table_bytes, bytes / 16 + table_bytes},
        .least_bytes = 2 * bytes,
        .traffic = "one read and one write a pixel",
        .sampled_rows = affordable_rows > LEAST_SAMPLED_ROWS ? affordable_rows : LEAST_SAMPLED_ROWS,
    };
    return lab_title(plan, "blur of %d x %d, radius %d", width, height, radius);
}

static double counted(const LabData *data, size_t index)
{
    (void)data;
    return (double)index + 1;
}

static double lit_in_the_middle(const LabData *data, size_t index)
{
    const size_t width = data->plan.sizes[0], height = data->plan.sizes[1];
    return index == height / 2 * width + width / 2;
}

// None is near 0, so that no tap can be dropped unseen.
static double random_weight(const LabData *data, size_t index)
{
    const double weight = lab_random_float(~data->seed, index, -0.75f, 0.75f);
    return weight + copysign(0.25, weight);
}

static void make_inputs(const LabData *data)
{
    if (data->kind == RANDOM)
        lab_fill_uniform(data, IN, 0, 1);
    else
        lab_fill(data, IN, data->kind == POINT ? lit_in_the_middle : counted);
    lab_fill(data, WEIGHTS, data->kind == EXAMPLE ? counted : random_weight);
}

LabExpected blur_expect(const LabData *data, size_t y, size_t x)
{
    const int width = data->plan.sizes[0], height = data->plan.sizes[1];
    const int radius = data->plan.sizes[2], taps = 2 * radius + 1;
    const float *in = data->before[IN], *weights = data->before[WEIGHTS];
    double sum = 0, magnitudes = 0;
    for (int i = 0; i < taps; i++) {
        const float *row = in + (size_t)blur_clamped((int)y + i - radius, height) * width;
        for (int j = 0; j < taps; j++) {
            const double term =
                (double)weights[i] * weights[j] * row[blur_clamped((int)x + j - radius, width)];
            sum += term;
            magnitudes += fabs(term);
        }
    }
    // A term is rounded twice as it is made, and at worst in each addition of one long sum. The
    // one spare rounding covers the errors' own errors.
    return (LabExpected){sum, (taps * taps + 3) * FLOAT_ROUNDING * magnitudes};
}

void lab_call(LabCall *call)
{
    blur(call->buffers[IN], call->sizes[0], call->sizes[1], call->buffers[WEIGHTS], call->sizes[2],
         call->buffers[OUT]);
}

const LabProblem lab_problem = {
    .summary = "Runs your blur, checks it against float64, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = make_inputs,
    .expect_cell = blur_expect,
    .advise = blur_advise,
};
