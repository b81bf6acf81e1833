// The contract of the reduce lab.
#ifndef REDUCE_H
#define REDUCE_H

#ifdef __cplusplus
extern "C" {
#endif

// Sets *sum to in[0] + ... + in[n - 1], added in any order, in floats or anything more precise.
// Example: [1 2 3.5] -> 6.5.
//
// Both are device pointers, aligned as cudaMalloc's are, and 1 <= n <= 2^30. `in` holds exactly n
// finite floats and stays unchanged, and *sum starts as anything.
// You may keep scratch memory between calls. Work may still be queued when you return, so long as
// the default stream waits for it.
void reduce(const float *in, int n, float *sum);

#ifdef __cplusplus
}
#endif

#endif
