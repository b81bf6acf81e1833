// Needs sm_90.
//
// Half and bfloat16 arithmetic on seeded bits, a fifth of them special; and the warp's newer
// collectives.
#include "conformance.cuh"

enum { BLOCKS = 8, THREADS = 256 };

static __device__ unsigned short_operand(unsigned seed)
{
    const unsigned short special[] = {0,      0x8000, 1,      0x3FF,  0x3C00, 0x3F80,
                                      0x7BFF, 0x7C00, 0xFC00, 0x7E01, 0x7F7F, 0x7F80,
                                      0xFF80, 0xFFC1, 0x807F, 0x3F81};
    const unsigned bits = scrambled(seed);
    return bits % 5 ? bits >> 4 & 0xFFFF : special[bits >> 8 & 15];
}

static __device__ unsigned operand(unsigned which)
{
    const unsigned seed = 6 * (blockIdx.x * THREADS + threadIdx.x) + 2 * which;
    return short_operand(seed) << 16 | short_operand(seed + 1);
}

// Each computes %0 from %1, %2 and %3, or d from their low halves a, b and c.
#define INSTRUCTIONS(X)                                                                            \
    X(0, "add.rn.f16x2 %0, %1, %2;")                                                               \
    X(1, "sub.rn.f16x2 %0, %1, %2;")                                                               \
    X(2, "mul.rn.f16x2 %0, %1, %2;")                                                               \
    X(3, "min.f16x2 %0, %1, %2;")                                                                  \
    X(4, "max.f16x2 %0, %1, %2;")                                                                  \
    X(5, "max.NaN.f16x2 %0, %1, %2;")                                                              \
    X(6, "fma.rn.f16x2 %0, %1, %2, %3;")                                                           \
    X(7, "fma.rn.relu.f16x2 %0, %1, %2, %3;")                                                      \
    X(8, "cvt.rn.f16x2.f32 %0, %1, %2;")                                                           \
    X(9, "cvt.rz.relu.f16x2.f32 %0, %1, %2;")                                                      \
    X(10, "set.ltu.f16x2.f16x2 %0, %1, %2;")                                                       \
    X(11, "set.ge.u32.f16x2 %0, %1, %2;")                                                          \
    X(12, "add.rn.bf16x2 %0, %1, %2;")                                                             \
    X(13, "sub.rn.bf16x2 %0, %1, %2;")                                                             \
    X(14, "mul.rn.bf16x2 %0, %1, %2;")                                                             \
    X(15, "min.bf16x2 %0, %1, %2;")                                                                \
    X(16, "max.bf16x2 %0, %1, %2;")                                                                \
    X(17, "max.NaN.bf16x2 %0, %1, %2;")                                                            \
    X(18, "fma.rn.bf16x2 %0, %1, %2, %3;")                                                         \
    X(19, "fma.rn.relu.bf16x2 %0, %1, %2, %3;")                                                    \
    X(20, "cvt.rn.bf16x2.f32 %0, %1, %2;")                                                         \
    X(21, "cvt.rz.relu.bf16x2.f32 %0, %1, %2;")                                                    \
    X(22, "set.ltu.bf16x2.bf16x2 %0, %1, %2;")                                                     \
    X(23, "set.ge.u32.bf16x2 %0, %1, %2;")                                                         \
    X(24, "fma.rn.bf16 d, a, b, c;")                                                               \
    X(25, "add.rn.bf16 d, a, b;")                                                                  \
    X(26, "min.NaN.f16 d, a, b;")                                                                  \
    X(27, "cvt.rn.bf16.f32 d, %1;")                                                                \
    X(28, "cvt.rp.bf16.f32 d, %1;")                                                                \
    X(29, "cvt.rn.f16.f32 d, %1;")                                                                 \
    X(30, "cvt.rn.bf16.s32 d, %1;")                                                                \
    X(31, "cvt.rzi.s32.bf16 %0, a;")                                                               \
    X(32, "cvt.rni.bf16.bf16 d, a;")                                                               \
    X(33, "cvt.rn.f16.bf16 d, a;")                                                                 \
    X(34, "cvt.f32.f16 %0, a;")                                                                    \
    X(35, "setp.gt.bf16 p, a, b; selp.u32 %0, 1, 0, p;")                                           \
    X(36, "max.NaN.f32 %0, %1, %2;")                                                               \
    X(37, "and.b32 %0, %1, 0xBFFFFFFF; cvt.rna.tf32.f32 %0, %0;")                                  \
    X(38, "redux.sync.add.s32 %0, %1, -1;")                                                        \
    X(39, "redux.sync.min.s32 %0, %1, -1;")                                                        \
    X(40, "redux.sync.max.u32 %0, %1, -1;")                                                        \
    X(41, "redux.sync.and.b32 %0, %1, -1;")                                                        \
    X(42, "redux.sync.or.b32 %0, %1, -1;")                                                         \
    X(43, "redux.sync.xor.b32 %0, %1, -1;")                                                        \
    X(44, "elect.sync _|p, -1; vote.sync.ballot.b32 %0, p, -1; popc.b32 %0, %0;")

#define DEFINE(number, text)                                                                       \
    __global__ void try_##number(int *out)                                                         \
    {                                                                                              \
        unsigned result = 0;                                                                       \
        asm volatile("{.reg .b16 a, b, c, d; .reg .b32 low; .reg .pred p; mov.b16 d, 0;"           \
                     "cvt.u16.u32 a, %1; cvt.u16.u32 b, %2; cvt.u16.u32 c, %3;" text               \
                     "cvt.u32.u16 low, d; or.b32 %0, %0, low;}"                                    \
                     : "+r"(result)                                                                \
                     : "r"(operand(0)), "r"(operand(1)), "r"(operand(2)));                         \
        out[blockIdx.x * THREADS + threadIdx.x] = result;                                          \
    }
INSTRUCTIONS(DEFINE)

__global__ void widen_every_half(int *out)
{
    const unsigned short half = blockIdx.x * THREADS + threadIdx.x;
    asm("cvt.f32.f16 %0, %1;" : "=r"(out[half]) : "h"(half));
}

#define RUN(number, text) run_and_print(text, try_##number, BLOCKS, THREADS);

int main(int argc, char **)
{
    verbose = argc > 1;
    INSTRUCTIONS(RUN)
    run_and_print("cvt.f32.f16 of every half", widen_every_half, 65536 / THREADS, THREADS);
}
