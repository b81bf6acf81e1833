// What blur's files share.
#ifndef BLUR_PROBLEM_H
#define BLUR_PROBLEM_H

#include "harness/kit.h"

enum { IN, WEIGHTS, OUT };

static inline int blur_clamped(int at, int size)
{
    return at < 0 ? 0 : at < size ? at : size - 1;
}

// The right pixel, and the most by which one that is worked out in floats can be off.
LabExpected blur_expect(const LabData *data, size_t y, size_t x);

void blur_advise(LabMismatch *mismatch, LabFinding *finding);

#endif
