// What histogram's files share.
#ifndef HISTOGRAM_PROBLEM_H
#define HISTOGRAM_PROBLEM_H

#include "harness/kit.h"
#include "histogram.h"

enum { IN, COUNTS };

#define HISTOGRAM_KINDS "random|skewed|constant|runs|ramp|example"
enum { RANDOM, SKEWED, CONSTANT, RUNS, RAMP, EXAMPLE };

void histogram_make_inputs(const LabData *data);

// The right bins for the first n bytes.
void histogram_count(const unsigned char *in, size_t n, unsigned bins[BINS]);

void histogram_advise(LabMismatch *mismatch, LabFinding *finding);

#endif
