// What attention's files share.
#ifndef ATTENTION_PROBLEM_H
#define ATTENTION_PROBLEM_H

#include "attention.h"
#include "harness/kit.h"

enum { Q, K, V, OUT };
enum { HEADS, LENGTH, CAUSAL };

#define ATTENTION_KINDS "random|example|offset|large|negative|sink"
enum { RANDOM, EXAMPLE, OFFSET, LARGE, NEGATIVE, SINK };

// What one row of the output is made of. The advice also tries mistaken forms of it.
typedef struct {
    size_t query;     // Its row, counted over all heads,
    size_t first_key; // and so is this.
    int keys;         // How many it sees from there on.
    int zero_keys;    // It also sees this many whose scores and values are 0.
    double scale;
    bool undivided; // The weights are left relative to the greatest.
} Formula;

Formula attention_formula(const LabData *data, size_t row);

// Adds to `values` and `bounds`, HEAD_SIZE of each, which start as zeros.
void attention_work_out(const LabData *data, const Formula *formula, double *values,
                        double *bounds);

void attention_make_inputs(const LabData *data);
void attention_advise(LabMismatch *mismatch, LabFinding *finding);

#endif
