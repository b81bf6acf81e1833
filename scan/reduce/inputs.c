#include "problem.h"

#include "harness/kit/parallel.h"

enum { MOST_UNITS = 9999 }; // More bits than a half has, and few enough digits to read.

// Beyond EXACT_UP_TO cells, the array falls into runs, and one cell in each is not 0.
typedef struct {
    const LabData *data;
    size_t n, run_length, runs;
    int reach; // No cell has more units.
} Layout;

static int size_of(const Layout *layout, size_t run)
{
    return lab_random_int(layout->data->seed, run, 1, layout->reach);
}

// All but the first cell, and perhaps the middle one, have an opposite in the other half.
static int cancelling_units(const Layout *layout, size_t run)
{
    const size_t opposite = layout->runs - run;
    if (run == 0 || run == opposite)
        return 1 + (size_of(layout, run) - 1) % 99;
    return run < opposite ? size_of(layout, run) : -size_of(layout, opposite);
}

static float cell_of(const Layout *layout, size_t run, uint64_t bits)
{
    // Most are positive, so that a stretch of cells that is dropped does not add up to 0.
    const int size = lab_int_from_bits(bits, 1, layout->reach), units = bits % 4 ? size : -size;
    switch (layout->data->kind) {
    case ONES: return 1;
    case EXAMPLE: return (float[]){3, 1, 7, 0.5f, 4, -2, 6, 2}[run % 8];
    case CANCELLING: return 0.25f * (float)cancelling_units(layout, run);
    case HUGE_CELLS: return 0x1p80f * (float)units;
    case MINUTE_CELLS: return 0x1p-80f * (float)units;
    case REAL: return (bits % 4 ? 1.0f : -1.0f) * (1 + 0x1p-23f * (float)(bits >> 41));
    default: return 0.25f * (float)units;
    }
}

static void fill_runs(size_t begin, size_t end, void *context)
{
    const Layout *layout = context;
    float *in = layout->data->before[IN];
    for (size_t run = begin; run < end; run++) {
        const uint64_t bits = lab_random(layout->data->seed, run);
        const size_t i = run * layout->run_length + ((uint32_t)bits >> 2) % layout->run_length;
        in[i < layout->n ? i : layout->n - 1] = cell_of(layout, run, bits);
    }
}

void reduce_make_inputs(const LabData *data)
{
    const int n = data->plan.sizes[0], run_length = ceil_div(n, EXACT_UP_TO);
    const int runs = ceil_div(n, run_length), share = EXACT_UP_TO / runs;
    Layout layout = {data, n, run_length, runs, share < MOST_UNITS ? share : MOST_UNITS};
    lab_parallel(layout.runs, LAB_GRAIN, fill_runs, &layout);
}
