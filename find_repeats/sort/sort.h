// The contract of the sort lab.
#ifndef SORT_H
#define SORT_H

#ifdef __cplusplus
extern "C" {
#endif

// Writes the n keys of `in` to `out` in rising order. Example: [7 2 7 0] -> [0 2 7 7].
//
// Both are device pointers, to distinct buffers of exactly n keys that are aligned as cudaMalloc's
// are, and 1 <= n <= 2^30. `in` stays unchanged.
// You may keep scratch memory between calls. Work may still be queued when you return, so long as
// the default stream waits for it.
void sort(const unsigned *in, int n, unsigned *out);

#ifdef __cplusplus
}
#endif

#endif
