// Spreads the host's work on a large case over its cores, since a card waits while it is done.
//
// No thread outlives the call. OpenMP's would spin on into the timed call that follows, and a
// released driver may need no library but glibc.
#ifndef LAB_PARALLEL_H
#define LAB_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

// Array elements that take long enough to be worth a thread.
enum { LAB_GRAIN = 1 << 18 };

typedef void LabPart(size_t begin, size_t end, void *context);

// Cuts 0 to `count` at every multiple of `grain`, and has each part worked on once, in any order
// and perhaps at the same time. With one part, or no thread to be had, the caller does it all.
void lab_parallel(size_t count, size_t grain, LabPart *work, void *context);

// LAB_THREADS, or else the cores that this process may use; at most 16.
int lab_thread_count(void);

// As memcmp(a, b, bytes) == 0.
bool lab_same_bytes(const void *a, const void *b, size_t bytes);

void lab_copy_bytes(void *to, const void *from, size_t bytes);

void lab_fill_ints(int *cells, size_t count, int value);

// Asks for pages that are about to be written, which costs far less than a fault for each. `memory`
// is the start of one. The kernel may decline.
void lab_map_ahead(void *memory, size_t bytes);

#endif
