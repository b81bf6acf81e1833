// Cases are n. In `whole` the cells are 1 and -1, whose sum is exact, so one lost cell shows.
#include "cells.cuh"
#include "scan/reduce/reduce.h"

static const Case small[] = {{{1}, "real"},
                             {{2}, "real"},
                             {{7}, "whole"},
                             {{8192}, "whole"},
                             {{8197}, "real"},
                             {{600003}, "whole"},
                             {}};
static const Case large[] = {{{100000001}, "whole"}, {{INT_MAX}, "whole"}, {{INT_MAX}, "real"}, {}};
static const Case timed[] = {{{100000000}, "real"}, {{1000000}, "real"}, {}};

static __global__ void add_up(float *in, size_t n, bool whole, Expected *expected)
{
    double sum = 0, size = 0;
    for (size_t i = first_cell(); i < n; i += cell_stride()) {
        if (whole)
            in[i] = copysignf(1, in[i]);
        sum += in[i];
        size += fabsf(in[i]);
    }
    atomicAdd(&expected->value, sum);
    atomicAdd(&expected->tolerance, whole ? 0 : 0x1p-18 * size);
}

static void prepare(Problem *problem)
{
    const size_t n = problem->test.size[0];
    float *d_in = random_cells<float>(problem, n, -1, 1);
    Expected *d_expected = make_expected(problem, 1);
    CUDA_CHECK(cudaMemset(d_expected, 0, sizeof *d_expected));
    add_up<<<OVER_CELLS(n / 64 + 1)>>>(d_in, n, problem->test.input[0] == 'w', d_expected);
    problem->in[0] = d_in;
    make_output(problem, 1, sizeof(float));
    problem->least_bytes = n * sizeof(float);
}

static void call(void *solution, const Problem *problem)
{
    ((decltype(&reduce))solution)((float *)problem->in[0], problem->test.size[0],
                                  (float *)problem->out);
}

const SpeedLab speed_lab = {"reduce", (void *)reduce, small, large,
                            timed,    prepare,        call,  judge_by_expected<float>};
