#include "problem.h"

#include <math.h>

// All keys but the sink together weigh this much, where it weighs 1. That is several times what the
// output may be off by, while each few of them are too little for a half near 1 to take in.
#define BESIDE_SINK 0.0125

enum { OFFSET_CELL = 32 }; // In a query and a key, it adds 128 to their score.

static void fill_ranges(const LabData *data, double q_low, double q_high, double k_low,
                        double k_high, double v_reach)
{
    lab_fill_uniform(data, Q, q_low, q_high);
    lab_fill_uniform(data, K, k_low, k_high);
    lab_fill_uniform(data, V, -v_reach, v_reach);
}

static size_t row_count(const LabData *data)
{
    return data->plan.buffers[Q].rows;
}

static void set(const LabData *data, int buffer, size_t row, int column, double value)
{
    lab_set_cell(LAB_HALF, data->before[buffer], row * HEAD_SIZE + (size_t)column, value);
}

// The handout's three rows, over and over. All other columns are 0.
static void make_example(const LabData *data)
{
    static const double queries[] = {8, 0, -8}, keys[] = {1, 0, 2}, values[] = {10, 20, 40};
    for (size_t row = 0; row < row_count(data); row++) {
        const size_t place = row % (size_t)data->plan.sizes[LENGTH] % LAB_COUNT(keys);
        set(data, Q, row, 0, queries[place]);
        set(data, K, row, 0, keys[place]);
        set(data, V, row, 0, values[place]);
    }
}

static void add_offset(const LabData *data)
{
    for (size_t row = 0; row < row_count(data); row++) {
        set(data, Q, row, 0, OFFSET_CELL);
        set(data, K, row, 0, OFFSET_CELL);
    }
}

// One key takes nearly all of every query's weight: the first in even heads, and the last in odd
// ones, so that it comes first for a kernel that goes either way. Column 0 decides the scores.
// The others' values grow from column to column. So however many keys a kernel adds at a time, in
// some column they come to just under what would change a half that holds the sink's value.
static void make_sinks(const LabData *data)
{
    const size_t length = (size_t)data->plan.sizes[LENGTH];
    lab_fill_uniform(data, Q, -0.25, 0.25);
    lab_fill_uniform(data, K, -0.25, 0.25);
    lab_fill_uniform(data, V, 1.0625, 1.125);
    for (size_t row = 0; row < row_count(data); row++) {
        const bool is_sink = row % length == (row / length % 2 ? length - 1 : 0);
        set(data, Q, row, 0, sqrt(HEAD_SIZE));
        set(data, K, row, 0, is_sink ? log((double)length / BESIDE_SINK) : 0);
        for (int column = 0; !is_sink && column < HEAD_SIZE; column++)
            set(data, V, row, column, -(column + 1.0) / HEAD_SIZE);
    }
}

void attention_make_inputs(const LabData *data)
{
    switch (data->kind) {
    case EXAMPLE: make_example(data); break;
    case LARGE: fill_ranges(data, -256, 256, -256, 256, 256); break;
    case NEGATIVE: fill_ranges(data, 128, 256, -256, -128, 1); break;
    case SINK: make_sinks(data); break;
    default: fill_ranges(data, -2, 2, -2, 2, 1);
    }
    if (data->kind == OFFSET)
        add_offset(data);
}
