// What a sort built on the scan needs: a second array of keys, and the scan's two buffers.
// By its contract those must start with the same counts, and hold at most 2^30.
#pragma once

#include "lab.h"
#include "scan/scan.h"
#include "solutions/support/kept_scratch.cuh"
#include "sort.h"

enum { KEY_BITS = 32 };

typedef struct {
    int *counts, *places;
    unsigned *keys;
} Scratch;

static Scratch scratch_for(int n, int counts)
{
    const size_t padded = nextPow2(counts);
    int *d_all = (int *)kept_scratch((2 * padded + n) * sizeof(int));
    return {d_all, d_all + padded, (unsigned *)d_all + 2 * padded};
}
