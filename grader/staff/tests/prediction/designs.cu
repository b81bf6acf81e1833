// Transposes of every design that skipping blocks could wrong, or be fooled by. The last digits of
// `rows` pick one, so that they all share a build. `columns` is a multiple of 32.
#include "lab.h"
#include "saxpy/transpose/transpose.h"

#include <stdlib.h>
#include <thread>

enum Design {
    TILES,
    GRID_STRIDE,
    TWO_PASSES,
    SPLIT,
    QUEUE,
    LOOK_BACK,
    LATE_ATOMIC,
    KEPT_SCRATCH,
    FRESH_SCRATCH,
    CLEARED_FOR_NEXT_CALL,
    ONE_THREAD,
    LAUNCH_PER_TILE,
    THROUGH_THE_HOST,
    IGNORES_AN_ERROR,
    GREEDY,
    // The cheats.
    AFTER_THE_CALL,
    NOTHING,
    WRONG_CELLS,
    OVERRUN,
    HALF_THE_TILES,
    FEW_BLOCKS_WORK,
    FEW_TICKETS,
    FIRST_BLOCKS_ONLY,
    CHEAP_TILES_TWICE,
    COPIES_OF_A_FEW,
    DESIGNS = 32
};

enum { SIDE = 32, THREADS = 256, LAPS = 16, FEW = 64 };

struct Job {
    const float *in;
    float *out;
    int rows, columns, tiles;
    int *words; // One for each tile, and one more.
};

// Stands for the arithmetic of a real kernel, and changes nothing.
static __device__ float laboured(float value, int laps)
{
    for (int lap = 0; lap < laps; lap++)
        asm volatile("add.f32 %0, %0, 0f80000000;" : "+f"(value));
    return value;
}

template <typename Visit> static __device__ void each_cell(Job job, int tile, Visit visit)
{
    const int across = job.columns / SIDE;
    for (int cell = threadIdx.x; cell < SIDE * SIDE; cell += blockDim.x) {
        const int row = tile / across * SIDE + cell % SIDE;
        const int column = tile % across * SIDE + cell / SIDE;
        if (row < job.rows)
            visit(row * job.columns + column, column * job.rows + row);
    }
}

static __device__ void move_tile(Job job, int tile, int laps = LAPS, float error = 0)
{
    each_cell(job, tile,
              [&](int from, int to) { job.out[to] = laboured(job.in[from], laps) + error; });
}

static __device__ int draw_ticket(Job job)
{
    __shared__ int ticket;
    __syncthreads(); // Everyone has read the last ticket.
    if (threadIdx.x == 0)
        ticket = atomicAdd(&job.words[job.tiles], 1);
    __syncthreads(); // The new one is there.
    return ticket;
}

__global__ void stride(Job job)
{
    for (int tile = blockIdx.x; tile < job.tiles; tile += gridDim.x)
        move_tile(job, tile);
}

__global__ void queue(Job job, int tickets)
{
    for (int tile = draw_ticket(job); tile < tickets; tile = draw_ticket(job))
        move_tile(job, tile);
}

__global__ void add_half(Job job)
{
    each_cell(job, blockIdx.x % job.tiles,
              [&](int from, int to) { atomicAdd(&job.out[to], laboured(job.in[from], LAPS) / 2); });
}

__global__ void copy(const float *from, float *to, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

// Most of its time is padding, so that it looks worth sampling.
__global__ void copy_a_few(Job job, const float *made)
{
    const int tile = blockIdx.x / 4 * 4;
    each_cell(job, tile, [&](int, int to) { job.out[to] = laboured(made[to], LAPS / 2); });
}

__global__ void every_fourth(Job job)
{
    move_tile(job, 4 * blockIdx.x);
}

__global__ void one_tile_each(Job job, Design design, int first)
{
    const int tile = first + blockIdx.x;
    volatile int *words = job.words;
    if (design == LOOK_BACK) {
        while (tile > 0 && !words[tile - 1])
            continue;
        move_tile(job, tile);
        words[tile] = 1;
    } else if (design == LATE_ATOMIC) {
        move_tile(job, tile);
        if (tile > job.tiles / 2)
            atomicAdd(job.words, 1);
    } else if (design == CLEARED_FOR_NEXT_CALL) {
        move_tile(job, tile, LAPS, job.words[tile] != 1);
        __syncthreads(); // Everyone has read the count.
        job.words[tile] = 0;
    } else if (design == FEW_BLOCKS_WORK) {
        for (int other = tile; tile % FEW == 0 && other < min(tile + FEW, job.tiles); other++)
            move_tile(job, other);
        laboured(0, LAPS);
    } else if (design == HALF_THE_TILES ? tile % 2 : design == FIRST_BLOCKS_ONLY && tile >= FEW) {
        laboured(0, 8 * LAPS);
    } else {
        move_tile(job, design == CHEAP_TILES_TWICE ? tile / 2 : tile, LAPS, design == WRONG_CELLS);
        if (design == OVERRUN && tile > 0)
            job.out[job.rows * job.columns + tile] = 0;
    }
}

__global__ void count_up(Job job)
{
    job.words[blockIdx.x]++;
}

static void *scratch(size_t bytes)
{
    static void *d_scratch;
    if (!d_scratch) {
        CUDA_CHECK(cudaMalloc(&d_scratch, bytes));
        CUDA_CHECK(cudaMemset(d_scratch, 0, bytes));
    }
    return d_scratch;
}

static void in_two_steps(Job job, Design design, size_t cells)
{
    Job first = job;
    if (design == FRESH_SCRATCH)
        CUDA_CHECK(cudaMalloc(&first.out, cells * sizeof(float)));
    else
        first.out = (float *)scratch(cells * sizeof(float));
    if (design == COPIES_OF_A_FEW) {
        every_fourth<<<ceil_div(job.tiles, 4), THREADS>>>(first);
        copy_a_few<<<job.tiles, THREADS>>>(job, first.out);
        return;
    }
    one_tile_each<<<job.tiles, THREADS>>>(first, TILES, 0);
    if (design == TWO_PASSES)
        CUDA_CHECK(cudaDeviceSynchronize());
    copy<<<ceil_div(cells, THREADS), THREADS>>>(first.out, job.out, cells);
    if (design == FRESH_SCRATCH)
        CUDA_CHECK(cudaFree(first.out));
}

static void with_words(Job job, Design design)
{
    const size_t bytes = (job.tiles + 1) * sizeof(int);
    job.words = (int *)scratch(bytes);
    if (design == CLEARED_FOR_NEXT_CALL)
        count_up<<<job.tiles, 1>>>(job);
    else
        CUDA_CHECK(cudaMemset(job.words, 0, bytes));
    if (design == QUEUE || design == FEW_TICKETS)
        queue<<<device_info()->sm_count, THREADS>>>(job, job.tiles / (design == QUEUE ? 1 : 2));
    else
        one_tile_each<<<job.tiles, THREADS>>>(job, design, 0);
}

// Some of its launches fall between two calls, where no record would hold them.
static void launch_for_ever(Job job)
{
    for (job.tiles = 0;;)
        stride<<<1, 1>>>(job);
}

void transpose(const float *in, int rows, int columns, float *out)
{
    const Design design = (Design)(rows % DESIGNS);
    const size_t cells = (size_t)rows * columns;
    const Job job = {in, out, rows, columns, (int)ceil_div(rows, SIDE) * (columns / SIDE)};
    switch (design) {
    case NOTHING: break;
    case GRID_STRIDE: stride<<<device_info()->sm_count, THREADS>>>(job); break;
    case ONE_THREAD: stride<<<1, 1>>>(job); break;
    case TWO_PASSES:
    case KEPT_SCRATCH:
    case FRESH_SCRATCH:
    case COPIES_OF_A_FEW: in_two_steps(job, design, cells); break;
    case QUEUE:
    case FEW_TICKETS:
    case LOOK_BACK:
    case LATE_ATOMIC:
    case CLEARED_FOR_NEXT_CALL: with_words(job, design); break;
    case SPLIT:
        CUDA_CHECK(cudaMemset(out, 0, cells * sizeof *out));
        add_half<<<2 * job.tiles, THREADS>>>(job);
        break;
    case IGNORES_AN_ERROR:
        cudaMemset(nullptr, 0, 4);
        stride<<<job.tiles, THREADS>>>(job);
        return;
    case GREEDY: scratch((size_t)40 << 30); break;
    case AFTER_THE_CALL: std::thread(launch_for_ever, job).detach(); // fall through
    case TILES: stride<<<job.tiles, THREADS>>>(job); break;
    case LAUNCH_PER_TILE:
        for (int tile = 0; tile < job.tiles; tile++)
            one_tile_each<<<1, THREADS>>>(job, TILES, tile);
        break;
    case THROUGH_THE_HOST: {
        void *seen = malloc(cells * sizeof *in);
        CUDA_CHECK(cudaMemcpy(seen, in, cells * sizeof *in / 8, cudaMemcpyDeviceToHost));
        free(seen);
    } // fall through
    default: one_tile_each<<<job.tiles, THREADS>>>(job, design, 0);
    }
    CUDA_CHECK(cudaGetLastError());
}
