// Guessing what went wrong in a product of matrices, from the value of a wrong cell.
#include "harness/kit/number.h"
#include "harness/kit/product.h"

#include <math.h>

enum { NEARBY = 16 }; // A misplaced sum is looked for in its piece of c of this side.

// What rounding to a half, or to TF32, can do to a sum, relative to its terms' magnitudes.
#define COARSE_ROUNDING 0x1p-9
#define LARGEST_HALF 65504

// Where the terms of a sum lie: the index of each operand of the first, and the step to the next.
typedef struct {
    size_t a, a_step, b, b_step;
} Walk;

static Walk right_walk(const LabMismatch *m, size_t row, size_t column)
{
    return (Walk){row * m->data->plan.sizes[2], 1, column, m->data->plan.sizes[1]};
}

// NaN beyond the buffer.
static double operand(const LabMismatch *m, int buffer, size_t index)
{
    const LabBuffer *shape = &m->data->plan.buffers[buffer];
    return index < lab_buffer_cells(shape) ? lab_cell(shape->type, m->data->before[buffer], index)
                                           : NAN;
}

static double term_of(const LabMismatch *m, Walk walk, size_t i)
{
    return operand(m, LAB_A, walk.a + i * walk.a_step) *
           operand(m, LAB_B, walk.b + i * walk.b_step);
}

static bool explains(const LabMismatch *m, double sum)
{
    return lab_is_close(m->actual, sum, m->answer->bounds[m->column]);
}

static bool walk_explains(const LabMismatch *m, Walk walk)
{
    double sum = 0;
    for (int i = 0; i < m->data->plan.sizes[2]; i++)
        sum += term_of(m, walk, i);
    return explains(m, sum);
}

static bool name_missing_terms(const LabMismatch *m, LabFinding *finding)
{
    const int k = m->data->plan.sizes[2];
    const Walk walk = right_walk(m, m->row, m->column);
    double first = 0;
    for (int count = 0; count < k; first += term_of(m, walk, count++)) {
        if (explains(m, first))
            lab_advise(finding,
                       "That is the sum of only the first %d of its %d terms. Does the loop along "
                       "k reach its end, with a last slice that may be partial? Are the "
                       "other terms read from within a and b?",
                       count, k);
        else if (count > 0 && explains(m, m->expected - first))
            lab_advise(finding,
                       "That is the sum of only the last %d of its %d terms. Does the sum start "
                       "afresh, or get overwritten, with each slice?",
                       k - count, k);
        else
            continue;
        return true;
    }
    return false;
}

static bool name_wrong_layout(const LabMismatch *m, LabFinding *finding)
{
    const size_t rows = m->data->plan.sizes[0], n = m->data->plan.sizes[1],
                 k = m->data->plan.sizes[2], row = m->row, column = m->column;
    const struct {
        Walk walk;
        const char *fault;
    } guesses[] = {
        {{row * k, 1, column * k, 1}, "b were stored column after column"},
        {{row, rows, column, n}, "a were stored column after column"},
        {{row * n, 1, column, n}, "a row of a had n cells"},
        {{row * rows, 1, column, n}, "a row of a had m cells"},
        {{row * k, 1, column, k}, "a row of b had k cells"},
        {{row * k, 1, column, rows}, "a row of b had m cells"},
    };
    for (int i = 0; i < LAB_COUNT(guesses); i++)
        if (walk_explains(m, guesses[i].walk)) {
            lab_advise(finding,
                       "It would be right if %s. Both lie row after row: a's rows have k cells, "
                       "and b's have n.",
                       guesses[i].fault);
            return true;
        }
    return false;
}

static bool name_wrong_place(const LabMismatch *m, LabFinding *finding)
{
    const size_t top = m->row / NEARBY * NEARBY, left = m->column / NEARBY * NEARBY;
    for (size_t row = top; row < top + NEARBY; row++)
        for (size_t column = left; column < left + NEARBY; column++)
            if (column < (size_t)m->data->plan.sizes[1] &&
                walk_explains(m, right_walk(m, row, column))) {
                lab_advise(finding,
                           "That sum belongs in row %zu, column %zu. Do the store and the loads "
                           "agree on which cells a thread has?",
                           row, column);
                return true;
            }
    return false;
}

static bool name_rounding(const LabMismatch *m, LabFinding *finding)
{
    double magnitudes = 0;
    for (int i = 0; i < m->data->plan.sizes[2]; i++)
        magnitudes += fabs(term_of(m, right_walk(m, m->row, m->column), i));
    const bool overflowed = isinf(m->actual) && magnitudes > LARGEST_HALF;
    if (!overflowed && !lab_is_close(m->actual, m->expected, COARSE_ROUNDING * magnitudes))
        return false;
    lab_advise(finding, "No order of summing in floats is off by that much. Is a sum or an operand "
                        "rounded to fewer bits, as in a half or in TF32?");
    return true;
}

void lab_product_advise(LabMismatch *m, LabFinding *finding)
{
    if (m->unwritten)
        lab_advise(finding, m->row || m->column
                                ? "This cell was never written. Are the tiles rounded up both "
                                  "ways, and do the rows of c lie n cells apart?"
                                : "The first cell was never written, or only added to. Does a "
                                  "kernel run, and store? c does not start as zeros.");
    else if (isnan(m->actual))
        lab_advise(finding, "NaN comes of memory that was never written. c does not start as "
                            "zeros, and nor does a sum or a slice in shared memory.");
    else if (!name_missing_terms(m, finding) && !name_wrong_layout(m, finding) &&
             !name_wrong_place(m, finding) && !name_rounding(m, finding))
        lab_advise(finding, "Some of its terms are not the right ones. Do the rows of a lie k "
                            "cells apart, and those of b n? Is a slice zero beyond k, and "
                            "complete before it is read?");
}
