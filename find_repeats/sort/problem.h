// What sort's files share.
#ifndef SORT_PROBLEM_H
#define SORT_PROBLEM_H

#include "harness/kit.h"

enum { IN, OUT };

// Says how `after` fails to be the input in order, and why that may be.
void sort_report(const LabData *data, LabVerdict *verdict);

#endif
