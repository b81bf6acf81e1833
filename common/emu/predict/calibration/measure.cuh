// What the microbenchmarks share. Each program prints its figures as lines of a name and a number,
// and card.py says what each one means.
#ifndef MEASURE_CUH
#define MEASURE_CUH

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TRIALS = 9, MIB = 1 << 20 };

#define CHECK(call) check(call, __FILE__, __LINE__)

static inline void check(cudaError_t status, const char *file, int line)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

static inline void report(const char *name, double value)
{
    printf("%s %.5g\n", name, value);
}

static inline int attribute(cudaDeviceAttr which)
{
    int value;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static inline void *zeroed(size_t bytes)
{
    void *d_memory;
    CHECK(cudaMalloc(&d_memory, bytes));
    CHECK(cudaMemset(d_memory, 0, bytes));
    return d_memory;
}

// The finaliser of MurmurHash3, for addresses and data with no pattern.
static inline __host__ __device__ unsigned scrambled(unsigned value)
{
    value = (value ^ value >> 16) * 0x85EBCA6Bu;
    value = (value ^ value >> 13) * 0xC2B2AE35u;
    return value ^ value >> 16;
}

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Of what `trial` returns, after one call to warm up.
template <typename Trial> static double median_of(Trial trial)
{
    double values[TRIALS];
    trial();
    for (int i = 0; i < TRIALS; i++)
        values[i] = trial();
    qsort(values, TRIALS, sizeof *values, compare_doubles);
    return values[TRIALS / 2];
}

static inline double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

static __global__ void hold(long long cycles)
{
    for (const long long end = clock64() + cycles; clock64() < end;)
        ;
}

// Between events. The work is queued behind a kernel that idles, so the host's pace does not count.
template <typename Work> static double device_us(Work work)
{
    enum { HOLD_CYCLES = 2000000 };
    cudaEvent_t began, ended;
    CHECK(cudaEventCreate(&began));
    CHECK(cudaEventCreate(&ended));
    const double us = median_of([&] {
        hold<<<1, 1>>>(HOLD_CYCLES);
        CHECK(cudaEventRecord(began));
        work();
        CHECK(cudaGetLastError());
        CHECK(cudaEventRecord(ended));
        CHECK(cudaEventSynchronize(ended));
        float ms;
        CHECK(cudaEventElapsedTime(&ms, began, ended));
        return 1e3 * ms;
    });
    CHECK(cudaEventDestroy(began));
    CHECK(cudaEventDestroy(ended));
    return us;
}

static inline double measure_clock_mhz(void)
{
    enum { CYCLES = 20000000 };
    return CYCLES / device_us([] { hold<<<1, 1>>>(CYCLES); });
}

// A kernel that times itself leaves its cycles here.
static __device__ long long d_cycles;

// The slowest warp's time counts. A barrier would not do: the clock is read before it opens.
static inline __device__ void stop_clock(long long began)
{
    atomicMax(&d_cycles, clock64() - began);
}

template <typename Work> static double cycles_of(Work work)
{
    return median_of([&] {
        long long cycles = 0;
        CHECK(cudaMemcpyToSymbol(d_cycles, &cycles, sizeof cycles));
        work();
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpyFromSymbol(&cycles, d_cycles, sizeof cycles));
        return (double)cycles;
    });
}

#endif
