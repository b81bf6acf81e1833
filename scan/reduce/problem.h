// What reduce's files share.
#ifndef REDUCE_PROBLEM_H
#define REDUCE_PROBLEM_H

#include "harness/kit.h"

enum { IN, SUM };

#define REDUCE_KINDS "random|ones|example|cancelling|huge|minute|real"
enum { RANDOM, ONES, EXAMPLE, CANCELLING, HUGE_CELLS, MINUTE_CELLS, REAL };

// A float holds every whole number up to this.
enum { EXACT_UP_TO = 1 << 24 };

typedef struct {
    const float *in;
    int n, kind;
    float actual;
    double expected, bound;
    double size; // The sum of the cells' absolute values.
} WrongSum;

// Every kind but REAL is whole multiples of one power of two, at most EXACT_UP_TO of it in all. So
// the sum of any of the cells is a float, and no order of adding them ever rounds.
void reduce_make_inputs(const LabData *data);

void reduce_advise(const WrongSum *sum, LabFinding *finding);

#endif
