// A row of the output in doubles, and how far from it a sound kernel may land.
//
// Such a kernel adds in floats, in any order, and perhaps on tensor cores, which cut off where
// others round. It may round to a half each weight, each part of a sum that it splits, and the
// output. With p the true weights, which add up to 1, a cell is then off by at most the sum of:
//
//   from scores that are off by d    (e^d - 1) e^d sum(p |v - out|)
//   from weights in halves           2^-11 sum(p max(|v|, |v - out|)): the total may have them too
//   from parts and output in halves  2^-11 (sum(p |v|) + |out|)
//   from adding, and shrinking       2 * 2^-23 keys (sum(p |v|) + |out|)
//   from the least halves' spacing   2^-25 (1 + sum(|v|) + keys |out|)
#include "problem.h"

#include <math.h>
#include <stdlib.h>

#define HALF_ERROR 0x1p-11
#define FLOAT_ERROR 0x1p-23
#define LEAST_HALF_ERROR 0x1p-25

// Scaling a score and subtracting the peak; and a fast exponential, in units of FLOAT_ERROR.
enum { STEPS_AFTER_SUM = 4, EXPONENTIAL_ERRORS = 64 };

Formula attention_formula(const LabData *data, size_t row)
{
    const int length = data->plan.sizes[LENGTH], place = (int)(row % (size_t)length);
    return (Formula){row, row - (size_t)place, data->plan.sizes[CAUSAL] ? place + 1 : length,
                     .scale = 1 / sqrt(HEAD_SIZE)};
}

static void read_row(const LabData *data, int buffer, size_t row, double cells[HEAD_SIZE])
{
    const LabHalf *halves = (const LabHalf *)data->before[buffer] + row * HEAD_SIZE;
    const float *from_half = lab_half_table();
    for (int i = 0; i < HEAD_SIZE; i++)
        cells[i] = from_half[halves[i]];
}

// Returns the most by which any score, as a kernel's exponential takes it, may be off.
static double find_scores(const LabData *data, const Formula *formula, double *scores)
{
    double query[HEAD_SIZE], key[HEAD_SIZE], largest = 0;
    read_row(data, Q, formula->query, query);
    for (int j = 0; j < formula->keys; j++) {
        read_row(data, K, formula->first_key + (size_t)j, key);
        // Four sums side by side, so that no addition waits for the last.
        double sums[4] = {0}, sizes[4] = {0};
        for (int i = 0; i < HEAD_SIZE; i += 4)
            for (int part = 0; part < 4; part++) {
                const double term = query[i + part] * key[i + part];
                sums[part] += term;
                sizes[part] += fabs(term);
            }
        scores[j] = formula->scale * (sums[0] + sums[1] + sums[2] + sums[3]);
        largest = fmax(largest, formula->scale * (sizes[0] + sizes[1] + sizes[2] + sizes[3]));
    }
    return FLOAT_ERROR * ((HEAD_SIZE + STEPS_AFTER_SUM) * largest + EXPONENTIAL_ERRORS);
}

static void turn_into_weights(const Formula *formula, double *scores)
{
    double peak = formula->zero_keys ? 0 : -INFINITY;
    for (int j = 0; j < formula->keys; j++)
        peak = fmax(peak, scores[j]);
    double total = formula->zero_keys ? formula->zero_keys * exp(-peak) : 0;
    for (int j = 0; j < formula->keys; j++)
        total += scores[j] = exp(scores[j] - peak);
    for (int j = 0; j < formula->keys && !formula->undivided; j++)
        scores[j] /= total;
}

void attention_work_out(const LabData *data, const Formula *formula, double *restrict values,
                        double *restrict bounds)
{
    double *weights = lab_alloc((size_t)formula->keys, sizeof *weights), value[HEAD_SIZE];
    const double score_error = find_scores(data, formula, weights);
    turn_into_weights(formula, weights);
    for (int j = 0; j < formula->keys; j++) {
        read_row(data, V, formula->first_key + (size_t)j, value);
        for (int i = 0; i < HEAD_SIZE; i++)
            values[i] += weights[j] * value[i];
    }

    const double shift = expm1(score_error) * exp(score_error);
    const double rounding = HALF_ERROR + 2 * formula->keys * FLOAT_ERROR;
    for (int j = 0; j < formula->keys; j++) {
        read_row(data, V, formula->first_key + (size_t)j, value);
        for (int i = 0; i < HEAD_SIZE; i++) {
            const double size = fabs(value[i]), gap = fabs(value[i] - values[i]);
            bounds[i] += weights[j] * (shift * gap + HALF_ERROR * (size > gap ? size : gap)) +
                         (weights[j] * rounding + LEAST_HALF_ERROR) * (size + fabs(values[i]));
        }
    }
    for (int i = 0; i < HEAD_SIZE; i++)
        bounds[i] += LEAST_HALF_ERROR;
    free(weights);
}
