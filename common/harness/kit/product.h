// For a problem whose answer is a product of matrices, c (m x n) = a (m x k) b (k x n).
//
// Its plan has the buffers below, a and b of floats or of halves and c of floats, and the sizes m,
// n and k in that order.
#ifndef LAB_PRODUCT_H
#define LAB_PRODUCT_H

#include "harness/kit/problem.h"

enum { LAB_A, LAB_B, LAB_C };

// With a title, and without a function. A large product is compared in part.
LabPlan lab_product_plan(LabType operands, int m, int n, int k);

// For `refuse`: NULL if each matrix has fewer than 2^31 cells, by the options m, n and k.
const char *lab_product_refuse(const LabCase *test);

// Works out a row of c in doubles, with the bounds that hold for any order of summing.
//
// `rounding` is the most by which one term or one addition may be off, relative to its size. With
// `exact_below` above 0 the operands must be whole numbers, and a cell whose terms' magnitudes add
// up to no more than that must be exact.
void lab_product_row(const LabData *data, const LabAnswer *answer, double rounding,
                     double exact_below);

// For `advise`: tries the sums that common faults make, and names the one that fits.
void lab_product_advise(LabMismatch *mismatch, LabFinding *finding);

#endif
