// The contract of the matmul lab.
#ifndef MATMUL_H
#define MATMUL_H

#ifdef __cplusplus
extern "C" {
#endif

// Sets c (m x n) to a (m x k) times b (k x n), in single precision throughout.
// Example: [1 2; 3 4] [5; 6] -> [17; 39].
//
// All are device pointers from cudaMalloc, to distinct matrices that lie row after row with no
// padding. Each size is at least 1, m and n are at most 65,535, and each matrix has fewer than 2^31
// cells. `a` and `b` stay unchanged. A cell's k terms may be added in any order, in floats or
// better. You may keep scratch memory between calls. Work may still be queued when you return, so
// long as the default stream waits for it.
void matmul(const float *a, const float *b, int m, int n, int k, float *c);

#ifdef __cplusplus
}
#endif

#endif
