// The product on any card with tensor cores, at any alignment: mma from two stages of shared
// memory.
#pragma once

#include "lab.h"
#include "solutions/ptx/mma.cuh"

enum {
    MMA_TILE = 128, // Of c, each way.
    MMA_DEPTH = 32, // Of a slice, along k.
    PART_M = 64,    // A warp's part of the tile.
    PART_N = 32,
    MMA_THREADS = MMA_TILE / PART_M * (MMA_TILE / PART_N) * WARP,
};

// A spare chunk in each row puts the eight rows that ldmatrix reads together in different banks.
typedef struct __align__(16)
{
    __half a[MMA_TILE][MMA_DEPTH + CHUNK];
    __half b[MMA_DEPTH][MMA_TILE + CHUNK];
}
MmaSlice;

typedef float PartSums[PART_M / MMA_M][PART_N / MMA_N][4];

// `a` and `b` point at the slice's corners, and the sizes count from there.
static __device__ void start_slice(MmaSlice *slice, const __half *a, int a_pitch, const __half *b,
                                   int b_pitch, int m, int n, int k)
{
#pragma unroll
    for (int i = 0; i < MMA_TILE * MMA_DEPTH / CHUNK / MMA_THREADS; i++) {
        const unsigned cell = (i * MMA_THREADS + threadIdx.x) * CHUNK;
        int row = cell / MMA_DEPTH, column = cell % MMA_DEPTH;
        start_copy(&slice->a[row][column], a + (size_t)row * a_pitch + column,
                   row < m && column < k);
        row = cell / MMA_TILE, column = cell % MMA_TILE;
        start_copy(&slice->b[row][column], b + (size_t)row * b_pitch + column,
                   row < k && column < n);
    }
}

static __device__ void multiply_slice(PartSums sums, const MmaSlice *slice, int top, int left)
{
#pragma unroll
    for (int step = 0; step < MMA_DEPTH; step += MMA_K) {
        unsigned a[4], b[PART_N / MMA_N * 2];
#pragma unroll
        for (int j = 0; j < PART_N / MMA_N; j += 2)
            load_transposed(&b[2 * j], &slice->b[step][left + j * MMA_N], MMA_TILE + CHUNK);
#pragma unroll
        for (int i = 0; i < PART_M / MMA_M; i++) {
            load_fragment(a, &slice->a[top + i * MMA_M][step], MMA_DEPTH + CHUNK);
#pragma unroll
            for (int j = 0; j < PART_N / MMA_N; j++)
                mma(sums[i][j], a, b[2 * j], b[2 * j + 1]);
        }
    }
}

// Of the block's tile in c, and of the warp's part in that.
typedef struct {
    int top, left, part_top, part_left;
} MmaPlace;

static __device__ MmaPlace mma_place(int n)
{
    const int across = ceil_div(n, MMA_TILE), warp = threadIdx.x / WARP;
    const int top = blockIdx.x / across * MMA_TILE, left = blockIdx.x % across * MMA_TILE;
    const int part_top = warp / (MMA_TILE / PART_N) * PART_M;
    const int part_left = warp % (MMA_TILE / PART_N) * PART_N;
    return {top, left, part_top, part_left};
}

static __device__ void store_part(PartSums sums, MmaPlace place, int m, int n, float *c)
{
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int i = 0; i < PART_M / MMA_M; i++)
#pragma unroll
        for (int j = 0; j < PART_N / MMA_N; j++)
#pragma unroll
            for (int cell = 0; cell < 4; cell++) {
                const int row = place.top + place.part_top + i * MMA_M + lane / 4 + cell / 2 * 8;
                const int column =
                    place.left + place.part_left + j * MMA_N + lane % 4 * 2 + cell % 2;
                if (row < m && column < n)
                    c[row * n + column] = sums[i][j][cell];
            }
}

// Launch: one block of MMA_THREADS threads for each tile.
// Cost:   six ldmatrix to 16 mma; one barrier per slice.
static __global__ void __launch_bounds__(MMA_THREADS, 2)
    multiply_with_mma(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    __shared__ MmaSlice slices[2];
    const MmaPlace place = mma_place(n);
    const int top = place.top, left = place.left;
    a += top * k;
    b += left;

    PartSums sums = {};
    start_slice(&slices[0], a, k, b, n, m - top, n - left, k);
    for (int next = MMA_DEPTH, stage = 0; next - MMA_DEPTH < k; next += MMA_DEPTH, stage ^= 1) {
        finish_copies();
        __syncthreads(); // This slice has arrived, and all have read the one before.
        if (next < k)
            start_slice(&slices[stage ^ 1], a + next, k, b + next * n, n, m - top, n - left,
                        k - next);
        multiply_slice(sums, &slices[stage], place.part_top, place.part_left);
    }
    store_part(sums, place, m, n, c);
}

static inline void launch_with_mma(const __half *a, const __half *b, int m, int n, int k, float *c)
{
    const int tiles = ceil_div(m, MMA_TILE) * ceil_div(n, MMA_TILE);
    multiply_with_mma<<<tiles, MMA_THREADS>>>(a, b, m, n, k, c);
    CUDA_CHECK(cudaGetLastError());
}
