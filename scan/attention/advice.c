// Guessing what went wrong, by working the row out in each of the ways that people mistake it.
#include "problem.h"

#include <math.h>

enum { LEAST_TILE = 16, GREATEST_TILE = 256, CLOSE_BOUNDS = 16 };

typedef struct {
    const LabData *data;
    Formula right;
    double actual[HEAD_SIZE];
} Row;

// Whether the row lies within so many of its bounds of what the formula gives.
static bool is_near(const Row *row, Formula formula, double bounds_allowed)
{
    double values[HEAD_SIZE] = {0}, bounds[HEAD_SIZE] = {0};
    attention_work_out(row->data, &formula, values, bounds);
    for (int i = 0; i < HEAD_SIZE; i++)
        if (!lab_is_close(row->actual[i], values[i], bounds_allowed * bounds[i]))
            return false;
    return true;
}

static bool sees(const Row *row, int keys, int zero_keys)
{
    Formula formula = row->right;
    formula.keys = keys;
    formula.zero_keys = zero_keys;
    return keys >= 1 && keys <= row->data->plan.sizes[LENGTH] && is_near(row, formula, 1);
}

static const char *mistake_in_keys(const Row *row)
{
    const int length = row->data->plan.sizes[LENGTH], keys = row->right.keys;
    if (sees(row, length, 0) || sees(row, keys + 1, 0))
        return "This row has seen keys that come after it. If causal, query i sees keys 0 to i.";
    if (sees(row, keys - 1, 0))
        return "This row has missed its last key. Is the last, partial tile visited? If causal, "
               "query i sees key i too.";
    for (int tile = LEAST_TILE; tile <= GREATEST_TILE; tile *= 2) {
        if (sees(row, keys / tile * tile, 0) || sees(row, tile, 0))
            return "This row has seen only its first tiles of keys. Is their number rounded up?";
        if (sees(row, keys, (tile - keys % tile) % tile))
            return "Keys that this row must not see have a score of 0, which is a weight like any "
                   "other. Give those past the end, and those that are masked, -INFINITY.";
    }
    return NULL;
}

static const char *mistake_in_formula(const Row *row)
{
    Formula unscaled = row->right, by_size = row->right, undivided = row->right;
    Formula of_head_0 = row->right;
    unscaled.scale = 1;
    by_size.scale = 1.0 / HEAD_SIZE;
    undivided.undivided = true;
    of_head_0.first_key = 0;
    if (is_near(row, unscaled, 1) || is_near(row, by_size, 1))
        return "The scores have the wrong scale. Divide each by 8, the root of HEAD_SIZE.";
    if (is_near(row, undivided, 1))
        return "The sums were never divided by the total of the weights.";
    if (is_near(row, of_head_0, 1))
        return "This row has used head 0's keys and values. Each head has its own.";
    return NULL;
}

static const char *mistake_in_range(const LabData *data)
{
    switch (data->kind) {
    case OFFSET:
    case LARGE:
        return "Something overflows: exp does above 88.7, and a half above 65504. Keep the scores "
               "in floats, and subtract the greatest so far from each.";
    case NEGATIVE:
        return "Every score is far below zero, so each exp underflows and the total is 0. Does "
               "the greatest score start from -INFINITY, and do hidden keys have that score?";
    default:
        return "NaN comes of 0 / 0 and of -inf - -inf. Does some row see no key, in all or in its "
               "first tile? If causal, query i sees key i too.";
    }
}

static const char *mistake(const Row *row, const LabMismatch *mismatch)
{
    if (mismatch->unwritten)
        return mismatch->row || mismatch->column
                   ? "This cell was never written. Has every head's last, partial tile a block?"
                   : "The output was never written. Does a kernel run, and store?";
    if (!isfinite(mismatch->actual))
        return mistake_in_range(row->data);
    // Beside a sink, the keys that a sum of halves loses would pass for keys that were never seen.
    const bool is_close = is_near(row, row->right, CLOSE_BOUNDS);
    const char *found = mistake_in_formula(row);
    if (!found && !(is_close && row->data->kind == SINK))
        found = mistake_in_keys(row);
    if (found)
        return found;
    if (is_close || row->data->kind == OFFSET)
        return "That is close, but further off than rounding in floats explains. Is a score, the "
               "total or a running sum kept in a half?";
    if (row->right.keys > 1)
        return "The weights are wrong. When the greatest score rises, do the total and the sums "
               "both shrink, by exp(old - new)? Is k read as its transpose?";
    return "With one key, the output is that key's row of v. Which cell of v is this?";
}

void attention_advise(LabMismatch *mismatch, LabFinding *finding)
{
    const LabData *data = mismatch->data;
    Row row = {data, .right = attention_formula(data, mismatch->row)};
    for (size_t i = 0; i < HEAD_SIZE; i++)
        row.actual[i] = lab_cell(LAB_HALF, data->after[OUT], mismatch->row * HEAD_SIZE + i);
    const size_t length = (size_t)data->plan.sizes[LENGTH];
    lab_detail(finding, "That is query %zu of head %zu. The input shown is its row of q.\n",
               mismatch->row % length, mismatch->row / length);
    lab_advise(finding, "%s", mistake(&row, mismatch));
}
