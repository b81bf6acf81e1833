// The contract of the tensor_matmul lab.
#ifndef TENSOR_MATMUL_H
#define TENSOR_MATMUL_H

#ifdef __cplusplus
#include <cuda_fp16.h>
extern "C" {
#else
typedef struct __half __half;
#endif

// Sets c (m x n) to a (m x k) times b (k x n), with the sums kept in single precision.
//
// All are device pointers from cudaMalloc, to distinct matrices that lie row after row with no
// padding. Each size is a multiple of 16 and at least 16, m and n are at most 65,520, and each
// matrix has fewer than 2^31 cells. `a` and `b` stay unchanged. A cell's k terms may be added in
// any order. You may keep scratch memory between calls. Work may still be queued when you return,
// so long as the default stream waits for it.
void tensor_matmul(const __half *a, const __half *b, int m, int n, int k, float *c);

#ifdef __cplusplus
}
#endif

#endif
