#include "harness/kit/sample.h"

#include <math.h>
#include <stdlib.h>

// Blocks at an edge make fewer cells, so an honest sample can fall a little short.
#define LEAST_SHARE 0.9
// Four standard deviations of a fair coin's share, times the root of the number of tosses.
#define MOST_LEAN 2.0

void lab_sample_require_share(double made, double needed, LabVerdict *verdict)
{
    if (made < LEAST_SHARE * needed)
        lab_find(
            verdict, LAB_DOUBT,
            "if all blocks did as much as those that ran, they would make %.0f%% of the result",
            100 * made / needed);
}

// The most by which the weights favour the places that have some one bit set, or clear.
static double lean_of(const double *weights, size_t count, double total)
{
    double most = 0;
    for (size_t bit = 1; bit < count; bit *= 2) {
        double made = 0, places = 0;
        for (size_t i = 0; i < count; i++) {
            made += i & bit ? weights[i] : 0;
            places += (i & bit) != 0;
        }
        most = fmax(most, fabs(made / total - places / (double)count));
    }
    return most;
}

// Some cells cost less than others, as the first rows of causal attention do. Blocks that all kept
// to those would make their share at a fraction of the cost.
void lab_sample_require_cover(const LabSample *sample, LabCells cells, LabVerdict *verdict)
{
    double *by_row = lab_alloc(cells.rows + cells.columns, sizeof *by_row), total = 0;
    double *by_column = by_row + cells.rows;
    for (size_t row = 0, offset = 0; row < cells.rows; total += by_row[row++]) {
        for (size_t column = 0; column < cells.columns; column++, offset += cells.pitch) {
            const double weight = lab_sample_weight(sample, offset, cells.bytes);
            if (weight == 0)
                continue;
            by_row[row] += weight;
            by_column[column] += weight;
        }
    }
    lab_sample_require_share(total, (double)(cells.rows * cells.columns), verdict);
    if (!lab_verdict_error(verdict, LAB_DOUBT) &&
        fmax(lean_of(by_row, cells.rows, total), lean_of(by_column, cells.columns, total)) >
            MOST_LEAN / sqrt((double)sample->strata))
        lab_find(verdict, LAB_DOUBT, "the blocks that ran kept to one part of the result");
    free(by_row);
}
