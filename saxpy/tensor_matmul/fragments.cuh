// Two of a warp's matrix instructions, which CUDA C++ has no function for. All 32 lanes must call
// them together. handouts/tensor_matmul.md has pictures.
//
// They work on matrices of 8 x 8. Of such a matrix, lane l holds two neighbours in row l / 4: those
// in columns 2 * (l % 4) and 2 * (l % 4) + 1. Two halves share a word; floats take one each.
#ifndef FRAGMENTS_CUH
#define FRAGMENTS_CUH

#include <cuda_fp16.h>

// 16 x 16 halves, as four matrices: top left, bottom left, top right, bottom right.
typedef struct {
    unsigned words[4];
} Fragment;

// Loads four matrices from shared memory. Each lane says where one row of 8 halves begins, on a
// 16-byte boundary: lanes 0 to 7 for the first matrix, 8 to 15 for the second, and so on.
static inline __device__ Fragment ldmatrix(const __half *row)
{
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
    return f;
}

// The same, but each of the four is transposed: a lane gets two neighbours in column l / 4.
static inline __device__ Fragment ldmatrix_transposed(const __half *row)
{
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
    return f;
}

// sums (16 x 8) += a (16 x 16) times the left side of b, or with `side` 1 its right (16 x 8).
// b's matrices must be transposed. sums[0] and sums[1] are of the top matrix, the rest of the
// bottom.
static inline __device__ void mma(float sums[4], Fragment a, Fragment b, int side)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]),
                   "r"(b.words[2 * side]), "r"(b.words[2 * side + 1]));
}

#endif
