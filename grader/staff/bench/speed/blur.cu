// Cases are width x height x radius.
#include "cells.cuh"
#include "render/blur/blur.h"

static const Case small[] = {{1, 1, 8},    {4, 3, 5},   {1, 40, 1},   {131, 1, 6},  {244, 35, 2},
                             {121, 33, 3}, {120, 9, 4}, {228, 10, 7}, {113, 17, 8}, {}};
static const Case large[] = {
    {4099, 4097, 8}, {46340, 46341, 2}, {INT_MAX, 1, 1}, {1, INT_MAX, 1}, {}};
static const Case timed[] = {{8192, 8192, 2}, {8192, 8192, 3}, {8192, 8192, 4},
                             {8192, 8192, 8}, {8191, 8193, 4}, {}};

static __device__ long long nearest(long long at, long long size)
{
    return min(max(at, 0ll), size - 1);
}

static __global__ void blur_directly(const float *in, long long width, long long height,
                                     const float *weights, int radius, Expected *expected)
{
    for (size_t cell = first_cell(); cell < width * height; cell += cell_stride()) {
        const long long y = cell / width, x = cell % width;
        double sum = 0, size = 0;
        for (int i = -radius; i <= radius; i++)
            for (int j = -radius; j <= radius; j++) {
                const double term = (double)weights[radius + i] * weights[radius + j] *
                                    in[nearest(y + i, height) * width + nearest(x + j, width)];
                sum += term;
                size += fabs(term);
            }
        // Each of the two passes rounds 2 * radius + 1 times.
        expected[cell] = {sum, (4 * radius + 3) * 0x1p-24 * size};
    }
}

static void prepare(Problem *problem)
{
    const int *size = problem->test.size;
    const size_t cells = (size_t)size[0] * size[1];
    float *d_in = random_cells<float>(problem, cells, 0, 1);
    float *d_weights = random_cells<float>(problem, 2 * size[2] + 1, -0.5f, 1);
    blur_directly<<<OVER_CELLS(cells)>>>(d_in, size[0], size[1], d_weights, size[2],
                                         make_expected(problem, cells));
    problem->in[0] = d_in;
    problem->in[1] = d_weights;
    make_output(problem, cells, sizeof(float));
    problem->least_bytes = 2.0 * problem->out_bytes;
}

static void call(void *solution, const Problem *problem)
{
    const int *size = problem->test.size;
    ((decltype(&blur))solution)((float *)problem->in[0], size[0], size[1], (float *)problem->in[1],
                                size[2], (float *)problem->out);
}

const SpeedLab speed_lab = {"blur", (void *)blur, small, large,
                            timed,  prepare,      call,  judge_by_expected<float>};
