// What the two matrix products share. Cases are m x n x k.
#pragma once

#include "cells.cuh"

// A thread makes the cells of this many rows and columns, so that the emulator has few loads to
// check. Its columns lie apart, to keep a warp's together.
enum { PATCH = 8 };

static __host__ __device__ size_t patches(size_t cells)
{
    return (cells + PATCH - 1) / PATCH;
}

template <typename Cell>
static __global__ void multiply_in_double(const Cell *a, const Cell *b, size_t m, size_t n,
                                          size_t k, double tolerance, Expected *expected)
{
    for (size_t patch = first_cell(); patch < patches(m) * patches(n); patch += cell_stride()) {
        const size_t top = patch / patches(n) * PATCH, left = patch % patches(n);
        double sums[PATCH][PATCH] = {};
        float sizes[PATCH][PATCH] = {};
        for (size_t i = 0; i < k; i++) {
            float of_a[PATCH], of_b[PATCH];
            for (int at = 0; at < PATCH; at++) {
                of_a[at] = a[min(top + at, m - 1) * k + i];
                of_b[at] = b[i * n + min(left + at * patches(n), n - 1)];
            }
            for (int y = 0; y < PATCH; y++)
                for (int x = 0; x < PATCH; x++) {
                    sums[y][x] += (double)of_a[y] * of_b[x];
                    sizes[y][x] += fabsf(of_a[y]) * fabsf(of_b[x]);
                }
        }
        for (int y = 0; y < PATCH; y++)
            for (int x = 0; x < PATCH; x++) {
                const size_t row = top + y, column = left + x * patches(n);
                if (row < m && column < n)
                    expected[row * n + column] = {sums[y][x], tolerance * sizes[y][x]};
            }
    }
}

// The tolerance is relative to the sum of the terms' magnitudes.
template <typename Cell> static void prepare_product(Problem *problem, double tolerance)
{
    const size_t m = problem->test.size[0], n = problem->test.size[1], k = problem->test.size[2];
    Cell *d_a = random_cells<Cell>(problem, m * k, -1, 1);
    Cell *d_b = random_cells<Cell>(problem, k * n, -1, 1);
    multiply_in_double<<<OVER_CELLS(patches(m) * patches(n))>>>(d_a, d_b, m, n, k, tolerance,
                                                                make_expected(problem, m * n));
    problem->in[0] = d_a;
    problem->in[1] = d_b;
    make_output(problem, m * n, sizeof(float));
    problem->flops = 2.0 * m * n * k;
}

template <typename Cell> static void call_product(void *solution, const Problem *problem)
{
    typedef void Product(const Cell *, const Cell *, int, int, int, float *);
    const int *size = problem->test.size;
    ((Product *)solution)((Cell *)problem->in[0], (Cell *)problem->in[1], size[0], size[1], size[2],
                          (float *)problem->out);
}
