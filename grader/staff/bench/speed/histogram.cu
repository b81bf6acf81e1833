// Cases are n. In `skewed` a byte is 256 u^8, for u uniform in [0, 1): half of them are 0.
#include "cells.cuh"
#include "find_repeats/histogram/histogram.h"

static const Case small[] = {{{1}, "uniform"},
                             {{15}, "uniform"},
                             {{33}, "skewed"},
                             {{32768}, "constant"},
                             {{70001}, "uniform"},
                             {{1100009}, "skewed"},
                             {}};
static const Case large[] = {{{INT_MAX}, "uniform"}, {{INT_MAX}, "constant"}, {}};
static const Case timed[] = {
    {{1 << 28}, "uniform"}, {{1 << 28}, "skewed"}, {{1 << 28}, "constant"}, {}};

static __global__ void make_and_count(unsigned char *in, size_t n, char kind, Expected *expected)
{
    __shared__ unsigned counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        counts[bin] = 0;
    __syncthreads(); // The counts are cleared before anyone adds to them.
    for (size_t i = first_cell(); i < n; i += cell_stride()) {
        const float u = 0x1p-24f * (scrambled(i) >> 40), u4 = u * u * (u * u);
        in[i] = kind == 'c' ? 201 : (int)(BINS * (kind == 's' ? u4 * u4 : u));
        atomicAdd(&counts[in[i]], 1);
    }
    __syncthreads(); // All have counted before the counts are read.
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&expected[bin].value, counts[bin]);
}

static void prepare(Problem *problem)
{
    const size_t n = problem->test.size[0];
    problem->in[0] = speed_buffer(problem, n, 1);
    Expected *d_expected = make_expected(problem, BINS);
    CUDA_CHECK(cudaMemset(d_expected, 0, BINS * sizeof *d_expected));
    make_and_count<<<OVER_CELLS(n / 64 + 1)>>>((unsigned char *)problem->in[0], n,
                                               problem->test.input[0], d_expected);
    make_output(problem, BINS, sizeof(unsigned));
    problem->least_bytes = n;
}

static void call(void *solution, const Problem *problem)
{
    ((decltype(&histogram))solution)((unsigned char *)problem->in[0], problem->test.size[0],
                                     (unsigned *)problem->out);
}

const SpeedLab speed_lab = {"histogram", (void *)histogram, small, large,
                            timed,       prepare,           call,  judge_by_expected<unsigned>};
