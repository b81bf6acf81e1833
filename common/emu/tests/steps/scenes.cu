// Scenes for the stepping view's tests, chosen by name. A line that a test looks for ends in a tag.
// Text stays text: </script><img src=x onerror="document.title='run'"> <!-- @data@ naïve
#include <cuda_pipeline.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 64, SIDE = 32, LAPS = 6000, CELLS = 1 << 16 };

struct Span {
    const int *cells;
    int count;
};

struct Staging {
    float2 points[4];
    int count;
};

__constant__ float weights[2] = {0.5f, 0.25f};

__device__ int factorial(int n)
{
    if (n < 2)
        return 1; // BASE
    const int rest = factorial(n - 1);
    return n * rest;
}

__device__ __forceinline__ int thrice(int given)
{
    const int tripled = 3 * given;
    return tripled + 0 * given; // INLINED
}

__global__ void variables(Span span, int step, double *out)
{
    const int i = threadIdx.x;
    int sum = -7, earlier = 0;
    for (int k = 0; k < i % 4; k++) {
        earlier = sum;
        sum += span.cells[k] + step; // LAP
        step *= 2;
    }
    const long long wide = (long long)i << 33;
    const short narrow = -i;
    float pair[2] = {weights[0], weights[1]};
    pair[i % 2] += i;
    const int neighbour = __shfl_xor_sync(~0u, sum, 1);
    const double third = i / 3.0;
    const int *cell = span.cells + i;
    const int product = factorial(i % 5) + thrice(i);
    out[i] = sum + earlier + wide + narrow + pair[0] + neighbour + third + *cell + product; // ALL
}

__global__ void transpose(const int *in, int *out)
{
    __shared__ int tile[SIDE][SIDE], padded[SIDE][SIDE + 1];
    __shared__ Staging staging;
    const int x = threadIdx.x;
    for (int y = threadIdx.y; y < SIDE; y += blockDim.y)
        tile[y][x] = padded[y][x] = in[y * SIDE + x]; // ROWS
    if (x == 2 && threadIdx.y == 0)
        staging.points[x] = make_float2(1.5f, -2); // MEMBER
    __syncthreads();
    if (x == 0 && threadIdx.y == 1)
        out[SIDE - 1] = staging.points[2].x;
    const int slow = tile[x][threadIdx.y];     // CONFLICT
    const int fast = padded[x][threadIdx.y];   // PADDED
    out[x * SIDE + threadIdx.y] = slow + fast; // STRIDED
}

__global__ void count_up(int *cells, int *total)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    cells[i] += i;       // ADD
    atomicAdd(total, 2); // ATOMIC
}

__global__ void copy_in(const int *in, int *out)
{
    __shared__ int held[THREADS];
    __pipeline_memcpy_async(&held[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[threadIdx.x] = held[threadIdx.x]; // LANDED
}

// Far too many steps for a page, and a race at the very end of one block.
__global__ void late_race(int *cells, int laps)
{
    __shared__ int held[THREADS];
    unsigned mixed = threadIdx.x;
    for (int lap = 0; lap < laps; lap++) {
        mixed = mixed * mixed + cells[mixed % CELLS] + lap;
        mixed ^= mixed >> 7;
    }
    __syncthreads();
    held[threadIdx.x] = mixed; // RACY_WRITE
    if (blockIdx.x == 1 && blockIdx.y == 1 && threadIdx.x == 3)
        cells[CELLS] = held[40]; // RACY_READ
}

static void play(const char *scene, int *d_in, int *d_out)
{
    if (!strcmp(scene, "variables")) {
        variables<<<1, THREADS>>>(Span{d_in, THREADS}, 3, (double *)d_out);
    } else if (!strcmp(scene, "transpose")) {
        transpose<<<1, dim3(SIDE, 2)>>>(d_in, d_out);
    } else if (!strcmp(scene, "copy")) {
        copy_in<<<1, THREADS>>>(d_in, d_out);
    } else if (!strcmp(scene, "launches")) {
        cudaMemset(d_out, 0, sizeof(int)); // CLEAR
        for (int round = 0; round < 3; round++)
            count_up<<<2, THREADS>>>(d_in, d_out);
    } else if (!strcmp(scene, "late")) {
        late_race<<<dim3(2, 2), THREADS>>>(d_in, LAPS);
    }
}

int main(int argc, char **argv)
{
    static int cells[CELLS + 1];
    for (int i = 0; i < CELLS; i++)
        cells[i] = 100 + i;
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof cells);
    cudaMalloc(&d_out, SIDE * SIDE * sizeof(int));
    cudaMemcpy(d_in, cells, sizeof cells, cudaMemcpyHostToDevice);
    play(argc > 1 ? argv[1] : "", d_in, d_out);
    cudaMemcpy(cells, d_in, sizeof cells, cudaMemcpyDeviceToHost);
    printf("%d\n", cells[70]);
    cudaFree(d_in);
    cudaFree(d_out);
}
