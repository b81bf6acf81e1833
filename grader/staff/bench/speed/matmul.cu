#include "product.cuh"
#include "saxpy/matmul/matmul.h"

static const Case small[] = {{1, 1, 1}, {3, 4, 16}, {5, 7, 33}, {129, 260, 48}, {131, 257, 9}, {}};
static const Case large[] = {{1000, 1001, 1002},
                             {46340, 46340, 16},
                             {INT_MAX, 1, 1},
                             {1, INT_MAX, 1},
                             {524287, 4, 4096},
                             {4, 524284, 4096},
                             {}};
static const Case timed[] = {{4096, 4096, 4096}, {4095, 4095, 4095}, {}};

// Operands rounded to TF32 would miss this tolerance.
static void prepare(Problem *problem)
{
    prepare_product<float>(problem, 0x1p-20);
}

const SpeedLab speed_lab = {"matmul",
                            (void *)matmul,
                            small,
                            large,
                            timed,
                            prepare,
                            call_product<float>,
                            judge_by_expected<float>};
