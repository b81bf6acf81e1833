// Needs sm_90, or at least sm_80.
// c (M x N) = a (M x K) times the transpose of b (N x K), by mma.sync on halves.
#include "corpus.h"

enum { M = 1024, N = 1024, K = 512, TILE = 64, DEPTH = 32, BLOCK = 128 };

// A warp's 32 x 32 of c, as 2 x 4 fragments.
typedef float Sums[2][4][4];

// Adds 16 steps of k. a and b point to the warp's first rows, as pairs of halves.
static __device__ void multiply(Sums sums, const unsigned *a, const unsigned *b, int pitch)
{
    const int at = threadIdx.x % 32 / 4 * pitch + threadIdx.x % 4;
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const unsigned *u = a + 16 * i * pitch + at, *v = b + 8 * j * pitch + at;
            float *s = sums[i][j];
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                : "r"(u[0]), "r"(u[8 * pitch]), "r"(u[4]), "r"(u[8 * pitch + 4]), "r"(v[0]),
                  "r"(v[4]));
        }
}

static __device__ int warp_row(void)
{
    return threadIdx.x / 64 * 32;
}

static __device__ int warp_column(void)
{
    return threadIdx.x / 32 % 2 * 32;
}

static __device__ void store(Sums sums, float *c)
{
    const int row = blockIdx.y * TILE + warp_row() + threadIdx.x % 32 / 4;
    const int column = blockIdx.x * TILE + warp_column() + threadIdx.x % 4 * 2;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            *(float2 *)&c[(row + 8 * i) * N + column + 8 * j] =
                make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
}

template <int PITCH, bool ASYNC> static __device__ void stage(unsigned *tile, const unsigned *rows)
{
    for (int i = 0; i < TILE * DEPTH / 8; i += BLOCK) {
        const int row = (i + threadIdx.x) / 4, word = threadIdx.x % 4 * 4;
        unsigned *to = tile + row * PITCH + word;
        const unsigned *from = rows + row * (K / 2) + word;
        if (ASYNC)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                             (unsigned)__cvta_generic_to_shared(to)),
                         "l"(from)
                         : "memory");
        else
            *(uint4 *)to = *(const uint4 *)from;
    }
}

// Stages the next tiles while it multiplies the last.
template <int PITCH, bool ASYNC>
static __device__ void through_shared(const unsigned *a, const unsigned *b, float *c)
{
    __shared__ __align__(16) unsigned left[2][TILE * PITCH], right[2][TILE * PITCH];
    Sums sums = {};
    for (int step = 0; step <= K / DEPTH; step++) {
        if (step < K / DEPTH) {
            stage<PITCH, ASYNC>(left[step % 2], a + (blockIdx.y * TILE * K + step * DEPTH) / 2);
            stage<PITCH, ASYNC>(right[step % 2], b + (blockIdx.x * TILE * K + step * DEPTH) / 2);
        }
        if (step > 0)
            for (int k = 0; k < DEPTH / 2; k += 8)
                multiply(sums, &left[1 - step % 2][warp_row() * PITCH + k],
                         &right[1 - step % 2][warp_column() * PITCH + k], PITCH);
        if (ASYNC)
            asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
    }
    store(sums, c);
}

__global__ void mma_from_global(const unsigned *a, const unsigned *b, float *c)
{
    Sums sums = {};
    for (int k = 0; k < K / 2; k += 8)
        multiply(sums, a + (blockIdx.y * TILE + warp_row()) * (K / 2) + k,
                 b + (blockIdx.x * TILE + warp_column()) * (K / 2) + k, K / 2);
    store(sums, c);
}

__global__ void mma_shared_conflicts(const unsigned *a, const unsigned *b, float *c)
{
    through_shared<16, false>(a, b, c);
}

__global__ void mma_shared_padded(const unsigned *a, const unsigned *b, float *c)
{
    through_shared<20, false>(a, b, c);
}

__global__ void mma_async_copies(const unsigned *a, const unsigned *b, float *c)
{
    through_shared<20, true>(a, b, c);
}

// Pairs of halves, each of either sign and from 0.5 to 1 in size.
static const unsigned *random_pairs(int n)
{
    unsigned *pairs = host_array<unsigned>(n);
    for (int i = 0; i < n; i++)
        pairs[i] = (next_random() & 0x83ff83ff) | 0x38003800;
    return upload(pairs, n);
}

int main(void)
{
    const unsigned *d_a = random_pairs(M * K / 2), *d_b = random_pairs(N * K / 2);
    const dim3 grid(N / TILE, M / TILE);
    Output<float> out = output<float>(M * N, 1e-3);
    mma_from_global<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    mma_shared_conflicts<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    mma_shared_padded<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    mma_async_copies<<<grid, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    return finish();
}
