// The contract of the attention lab.
#ifndef ATTENTION_H
#define ATTENTION_H

#include <stdbool.h>

#ifdef __cplusplus
#include <cuda_fp16.h>
extern "C" {
#else
typedef struct __half __half;
#endif

enum { HEAD_SIZE = 64 };

// For each head, sets out to softmax(q k^T / sqrt(HEAD_SIZE)) v, the softmax being along rows.
// If `causal`, row i sees only the keys 0 to i.
//
// All are device pointers, aligned as cudaMalloc's are, each to heads x length x HEAD_SIZE halves
// with no padding, and `out` overlaps no other. heads >= 1, 1 <= length <= 65536, and
// heads * length <= 2^24. The inputs lie between -256 and 256, and stay unchanged. Scores and all
// sums need floats; a weight may be rounded to a half. Scratch memory is linear in the length: at
// most 2 KiB for each of the heads * length rows, and 128 KiB more.
// You may keep scratch memory between calls. Work may still be queued when you return, so long as
// the default stream waits for it.
void attention(const __half *q, const __half *k, const __half *v, int heads, int length,
               bool causal, __half *out);

#ifdef __cplusplus
}
#endif

#endif
