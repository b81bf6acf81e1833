#pragma once

#include "../device/support.cuh"
#include "ptx.cuh"

enum { THREADS = 64, WORDS = 4 * THREADS, ROUNDS = 4 };

// Runs a kernel on ones, of which its first thread must have added up `expected`.
static inline void expect_sum(void (*kernel)(const int *, int *), int threads, int expected,
                              int blocks = 1)
{
    static int ones[(ROUNDS + 1) * WORDS];
    for (int &one : ones)
        one = 1;
    int *d_in = fresh((ROUNDS + 1) * WORDS), *d_out = zeroed(WORDS);
    cudaMemcpy(d_in, ones, sizeof ones, cudaMemcpyHostToDevice);
    kernel<<<blocks, threads>>>(d_in, d_out);
    EXPECT(fetch(d_out) == expected);
    cudaFree(d_in);
    cudaFree(d_out);
}
