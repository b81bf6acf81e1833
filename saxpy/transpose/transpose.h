// The contract of the transpose lab.
#ifndef TRANSPOSE_H
#define TRANSPOSE_H

#ifdef __cplusplus
extern "C" {
#endif

// Sets out[c][r] to in[r][c]. Example: [1 2 3; 4 5 6] -> [1 4; 2 5; 3 6].
//
// Both are device pointers from cudaMalloc, to distinct buffers of exactly rows * columns floats,
// row after row with no padding. rows >= 1, columns >= 1, and rows * columns < 2^31. `in` stays
// unchanged. You may keep scratch memory between calls. Work may still be queued when you return,
// so long as the default stream waits for it.
void transpose(const float *in, int rows, int columns, float *out);

#ifdef __cplusplus
}
#endif

#endif
