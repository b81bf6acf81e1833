// What the last two rungs share: register tiles, with four floats to a load from both memories. For
// that, a's slice is transposed, and a thread's rows and columns come in fours.
// Define DEPTH, the terms in a slice, before including this.
#pragma once

#include "lab.h"
#include "matmul.h"

#include <stdint.h>

enum { QUAD = 4, SIDE = 16, OWN = 8, TILE = SIDE * OWN, THREADS = SIDE * SIDE };
enum { TURNS = TILE * DEPTH / QUAD / THREADS }; // Quads that a thread moves of each operand.

typedef struct __align__(16)
{
    float at[QUAD];
}
Quad;

typedef struct {
    Quad a[DEPTH][TILE / QUAD + 1], b[DEPTH][TILE / QUAD];
} Slice;

// A thread's share of a slice, between global and shared memory.
typedef struct {
    Quad a[TURNS], b[TURNS];
} Share;

typedef struct {
    const float *a, *b;
    int m, n, k;
    int top, left; // Of the block's tile.
} Product;

// Each tile of c has a block of THREADS threads.
static inline __device__ Product product_of(const float *a, const float *b, int m, int n, int k)
{
    const int across = ceil_div(n, TILE), tile = blockIdx.x;
    return {a, b, m, n, k, tile / across * TILE, tile % across * TILE};
}

// Cells beyond the matrix read as 0.
static inline __device__ Quad load_quad(const float *matrix, int rows, int columns, int row,
                                        int column)
{
    const float *from = matrix + (size_t)row * columns + column;
    if (row < rows && QUAD <= columns - column && (uintptr_t)from % sizeof(Quad) == 0)
        return *(const Quad *)from;
    Quad quad;
    for (int i = 0; i < QUAD; i++)
        quad.at[i] = row < rows && i < columns - column ? from[i] : 0;
    return quad;
}

static inline __device__ Share load_share(const Product *p, int depth)
{
    Share share;
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const unsigned cell = (turn * THREADS + threadIdx.x) * QUAD;
        share.a[turn] = load_quad(p->a, p->m, p->k, p->top + cell / DEPTH, depth + cell % DEPTH);
        share.b[turn] = load_quad(p->b, p->k, p->n, depth + cell / TILE, p->left + cell % TILE);
    }
    return share;
}

static inline __device__ void store_share(Slice *slice, const Share *share)
{
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const unsigned cell = (turn * THREADS + threadIdx.x) * QUAD, row = cell / DEPTH;
        slice->b[cell / TILE][cell % TILE / QUAD] = share->b[turn];
        for (int i = 0; i < QUAD; i++)
            slice->a[cell % DEPTH + i][row / QUAD].at[row % QUAD] = share->a[turn].at[i];
    }
}

static inline __device__ void multiply_slice(float sums[OWN][OWN], const Slice *slice)
{
    const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
#pragma unroll
    for (int step = 0; step < DEPTH; step++) {
        const Quad a[] = {slice->a[step][y], slice->a[step][SIDE + y]};
        const Quad b[] = {slice->b[step][x], slice->b[step][SIDE + x]};
#pragma unroll
        for (int i = 0; i < OWN; i++)
#pragma unroll
            for (int j = 0; j < OWN; j++)
                sums[i][j] += a[i / QUAD].at[i % QUAD] * b[j / QUAD].at[j % QUAD];
    }
}

// Within the tile, of the i-th row or column of the thread at that place.
static inline __device__ int own_line(int place, int i)
{
    return (i / QUAD * SIDE + place) * QUAD + i % QUAD;
}

static inline __device__ void store_sums(float sums[OWN][OWN], const Product *p, float *c)
{
#pragma unroll
    for (int i = 0; i < OWN; i++)
#pragma unroll
        for (int j = 0; j < OWN; j++) {
            const int row = p->top + own_line(threadIdx.x / SIDE, i);
            const int column = p->left + own_line(threadIdx.x % SIDE, j);
            if (row < p->m && column < p->n)
                c[row * p->n + column] = sums[i][j];
        }
}
