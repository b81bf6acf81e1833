// Cases are n. In `sparse` a bit is set one time in eight, and in `dense` it is clear as rarely, so
// that many keys share a digit, and many are the least key or the greatest.
#include "cells.cuh"
#include "find_repeats/sort/sort.h"

static const Case small[] = {
    {{1}, "uniform"},   {{33}, "dense"},   {{12288}, "uniform"}, {{12289}, "sparse"},
    {{35001}, "dense"}, {{9000}, "equal"}, {{70001}, "uniform"}, {}};
static const Case large[] = {{{1000003}, "uniform"},
                             {{40000001}, "dense"},
                             {{INT_MAX}, "uniform"},
                             {{INT_MAX}, "equal"},
                             {}};
static const Case timed[] = {{{40000000}, "uniform"},
                             {{40000000}, "sparse"},
                             {{40000000}, "equal"},
                             {{1000000}, "uniform"},
                             {}};

// The output must rise, and have the input's fingerprint: the sum of a 64-bit hash of each key.
typedef struct {
    unsigned long long in, out;
} Fingerprints;

static __global__ void make_keys(unsigned *keys, size_t n, char kind, Fingerprints *prints)
{
    unsigned long long print = 0;
    for (size_t i = first_cell(); i < n; i += cell_stride()) {
        const uint64_t bits = scrambled(i);
        const unsigned sparse = bits & bits >> 32 & scrambled(bits);
        keys[i] = kind == 'u' ? bits : kind == 's' ? sparse : kind == 'd' ? ~sparse : 0x9a3c5e71;
        print += scrambled(keys[i]);
    }
    atomicAdd(&prints->in, print);
}

static void prepare(Problem *problem)
{
    const size_t n = problem->test.size[0];
    problem->in[0] = speed_buffer(problem, n, sizeof(unsigned));
    problem->expected = speed_buffer(problem, 1, sizeof(Fingerprints));
    CUDA_CHECK(cudaMemset(problem->expected, 0, sizeof(Fingerprints)));
    make_keys<<<OVER_CELLS(n / 256 + 1)>>>((unsigned *)problem->in[0], n, problem->test.input[0],
                                           (Fingerprints *)problem->expected);
    make_output(problem, n, sizeof(unsigned));
    problem->least_bytes = 2.0 * problem->out_bytes;
}

static void call(void *solution, const Problem *problem)
{
    ((decltype(&sort))solution)((unsigned *)problem->in[0], problem->test.size[0],
                                (unsigned *)problem->out);
}

static __global__ void check_order(const unsigned *out, size_t n, Fingerprints *prints,
                                   Verdict *verdict)
{
    unsigned long long print = 0;
    for (size_t i = first_cell(); i < n; i += cell_stride()) {
        expect_near(verdict, i, out[i], max(out[i], out[i - (i > 0)]), 0);
        print += scrambled(out[i]);
    }
    atomicAdd(&prints->out, print);
}

// A difference shows as a wrong cell n.
static __global__ void check_fingerprint(size_t n, Fingerprints *prints, Verdict *verdict)
{
    expect_near(verdict, n, prints->out - prints->in, 0, 0);
    prints->out = 0;
}

static void judge(const Problem *problem)
{
    const size_t n = problem->test.size[0];
    Fingerprints *d_prints = (Fingerprints *)problem->expected;
    check_order<<<OVER_CELLS(n / 256 + 1)>>>((unsigned *)problem->out, n, d_prints,
                                             problem->verdict);
    check_fingerprint<<<1, 1>>>(n, d_prints, problem->verdict);
}

const SpeedLab speed_lab = {"sort", (void *)sort, small, large, timed, prepare, call, judge};
