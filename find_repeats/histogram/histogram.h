// The contract of the histogram lab.
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#ifdef __cplusplus
extern "C" {
#endif

enum { BINS = 256 };

// Sets bins[v] to the number of bytes of `in` that equal v.
// Example: [2 0 2] -> [1 0 2 0 ... 0].
//
// Both are device pointers, aligned as cudaMalloc's are, and 1 <= n <= 2^30. `in` holds exactly n
// bytes and stays unchanged, and the BINS bins start as anything.
// You may keep scratch memory between calls. Work may still be queued when you return, so long as
// the default stream waits for it.
void histogram(const unsigned char *in, int n, unsigned *bins);

#ifdef __cplusplus
}
#endif

#endif
