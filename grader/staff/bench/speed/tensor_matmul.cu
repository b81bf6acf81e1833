#include "product.cuh"
#include "saxpy/tensor_matmul/tensor_matmul.h"

static const Case small[] = {{16, 16, 16},    {48, 80, 112},    {256, 256, 64},
                             {272, 304, 400}, {4368, 2320, 80}, {}};
static const Case large[] = {{4112, 4144, 1040},
                             {46336, 46336, 16},
                             {134217712, 16, 16},
                             {16, 134217712, 16},
                             {524272, 16, 4096},
                             {16, 524272, 4096},
                             {}};
static const Case timed[] = {{4096, 4096, 4096}, {8192, 8192, 8192}, {}};

// Tensor cores round their sums towards zero, so errors add up faster than in matmul. Sums kept in
// halves would still miss this tolerance.
static void prepare(Problem *problem)
{
    prepare_product<__half>(problem, 0x1p-18);
}

const SpeedLab speed_lab = {
    "tensor_matmul",      (void *)tensor_matmul,   small, large, timed, prepare,
    call_product<__half>, judge_by_expected<float>};
