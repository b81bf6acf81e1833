// Cases are heads x length. With `huge`, the scores run to tens of thousands.
#include "cells.cuh"
#include "scan/attention/attention.h"

#include <string.h>

static const Case small[] = {{{1, 1}, "full"},           {{2, 1}, "causal"},
                             {{3, 63}, "full"},          {{1, 128}, "full"},
                             {{9, 129}, "causal"},       {{2, 700}, "full"},
                             {{2, 641}, "causal"},       {{2, 300}, "full, huge"},
                             {{2, 300}, "causal, huge"}, {}};
static const Case large[] = {{{3, 20001}, "full"},
                             {{3, 20001}, "causal"},
                             {{258111, 130}, "causal"},
                             {{33554431, 1}, "full"},
                             {}};
// For a profiler, or another clock. torch_attention.py times the same beside the peers.
static const Case timed[] = {
    {{512, 1024}, "full"},   {{256, 2048}, "full"},   {{128, 4096}, "full"},
    {{64, 8192}, "full"},    {{512, 1024}, "causal"}, {{256, 2048}, "causal"},
    {{128, 4096}, "causal"}, {{64, 8192}, "causal"},  {}};

static __device__ double score_of(const double *query, const __half *key)
{
    double score = 0;
#pragma unroll
    for (int i = 0; i < HEAD_SIZE; i++)
        score += query[i] * (float)key[i];
    return score / 8;
}

// A thread to a row, with the scores in doubles. The tolerance allows for weights and an output
// that are rounded to halves, and for scores that are summed in floats.
static __global__ void attend_directly(const __half *q, const __half *k, const __half *v,
                                       size_t rows, int length, bool causal, Expected *expected)
{
    for (size_t row = first_cell(); row < rows; row += cell_stride()) {
        const size_t first = row / length * length, end = causal ? row + 1 : first + length;
        double query[HEAD_SIZE], peak = -INFINITY, total = 0;
        float sums[HEAD_SIZE] = {};
#pragma unroll
        for (int i = 0; i < HEAD_SIZE; i++)
            query[i] = (float)q[row * HEAD_SIZE + i];
        for (size_t key = first; key < end; key++) {
            const double score = score_of(query, k + key * HEAD_SIZE), next = fmax(peak, score);
            const float shrink = expf(peak - next), weight = expf(score - next);
            peak = next;
            total = total * shrink + weight;
#pragma unroll
            for (int i = 0; i < HEAD_SIZE; i++)
                sums[i] = sums[i] * shrink + weight * (float)v[key * HEAD_SIZE + i];
        }
#pragma unroll
        for (int i = 0; i < HEAD_SIZE; i++)
            expected[row * HEAD_SIZE + i] = {sums[i] / total, 0x1p-10 + 0x1p-21 * fabs(peak)};
    }
}

static bool is_causal(const Problem *problem)
{
    return strstr(problem->test.input, "causal");
}

static void prepare(Problem *problem)
{
    const int length = problem->test.size[1];
    const size_t rows = (size_t)problem->test.size[0] * length, cells = rows * HEAD_SIZE;
    const float reach = strstr(problem->test.input, "huge") ? 256 : 3;
    __half *d_q = random_cells<__half>(problem, cells, -reach, reach);
    __half *d_k = random_cells<__half>(problem, cells, -reach, reach);
    __half *d_v = random_cells<__half>(problem, cells, -1, 1);
    attend_directly<<<OVER_CELLS(rows)>>>(d_q, d_k, d_v, rows, length, is_causal(problem),
                                          make_expected(problem, cells));
    problem->in[0] = d_q;
    problem->in[1] = d_k;
    problem->in[2] = d_v;
    make_output(problem, cells, sizeof(__half));
    problem->flops = (is_causal(problem) ? 2.0 : 4.0) * cells * length;
}

static void call(void *solution, const Problem *problem)
{
    const int *size = problem->test.size;
    ((decltype(&attention))solution)((__half *)problem->in[0], (__half *)problem->in[1],
                                     (__half *)problem->in[2], size[0], size[1], is_causal(problem),
                                     (__half *)problem->out);
}

const SpeedLab speed_lab = {"attention", (void *)attention, small, large,
                            timed,       prepare,           call,  judge_by_expected<__half>};
