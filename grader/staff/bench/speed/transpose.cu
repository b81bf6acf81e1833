// Cases are rows x columns.
#include "cells.cuh"
#include "saxpy/transpose/transpose.h"

static const Case small[] = {{1, 1}, {1, 70}, {70, 1}, {64, 64}, {63, 129}, {130, 67}, {}};
static const Case large[] = {{8191, 8193}, {46340, 46341}, {1, INT_MAX}, {INT_MAX, 1}, {}};
static const Case timed[] = {{8192, 8192}, {8191, 8193}, {}};

static void prepare(Problem *problem)
{
    const size_t cells = (size_t)problem->test.size[0] * problem->test.size[1];
    problem->in[0] = random_cells<float>(problem, cells, -1, 1);
    make_output(problem, cells, sizeof(float));
    problem->least_bytes = 2.0 * problem->out_bytes;
}

static void call(void *solution, const Problem *problem)
{
    const int *size = problem->test.size;
    ((decltype(&transpose))solution)((float *)problem->in[0], size[0], size[1],
                                     (float *)problem->out);
}

static __global__ void compare(Problem problem)
{
    const size_t rows = problem.test.size[0], columns = problem.test.size[1];
    const float *in = (float *)problem.in[0], *out = (float *)problem.out;
    for (size_t i = first_cell(); i < rows * columns; i += cell_stride())
        expect_near(problem.verdict, i, out[i], in[i % rows * columns + i / rows], 0);
}

static void judge(const Problem *problem)
{
    compare<<<OVER_CELLS(problem->out_bytes / sizeof(float))>>>(*problem);
}

const SpeedLab speed_lab = {"transpose", (void *)transpose, small, large,
                            timed,       prepare,           call,  judge};
