// What transpose's files share.
#ifndef TRANSPOSE_PROBLEM_H
#define TRANSPOSE_PROBLEM_H

#include "harness/kit.h"

enum { IN, OUT };

void transpose_advise(LabMismatch *mismatch, LabFinding *finding);

#endif
