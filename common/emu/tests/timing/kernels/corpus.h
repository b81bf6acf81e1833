// What the families of the timing corpus share: seeded inputs, and a check that variants agree.
//
// A family is one program. It launches each variant once, under a name that no other kernel of the
// corpus has, and nothing else, so a kernel's name stands for one launch. Grids are written out,
// never asked of the device, so that a card and the emulator run the same launches.
// Changing a kernel, its launch or its input outdates measured/: see measure.py.
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FULL_WARP 0xffffffffu
#define AGREE(output) agree(&(output), __FILE__, __LINE__)

enum { MAX_ALLOCATIONS = 32 };

static struct {
    void *on_device[MAX_ALLOCATIONS], *on_host[MAX_ALLOCATIONS];
    int device_count, host_count, failures;
    unsigned long long random_state;
} family;

static inline void require(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static inline unsigned next_random(void)
{
    family.random_state = family.random_state * 6364136223846793005ull + 1442695040888963407ull;
    return (unsigned)(family.random_state >> 32);
}

static inline unsigned next_below(unsigned limit)
{
    return (unsigned)((unsigned long long)next_random() * limit >> 32);
}

static inline int blocks_for(int n, int per_block)
{
    return (n + per_block - 1) / per_block;
}

// Both kinds of array last until finish().
template <class T> static T *host_array(size_t n)
{
    void *array = calloc(n, sizeof(T));
    if (!array || family.host_count == MAX_ALLOCATIONS)
        require(cudaErrorMemoryAllocation);
    return (T *)(family.on_host[family.host_count++] = array);
}

template <class T> static T *device_array(size_t n)
{
    void *d_array = NULL;
    if (family.device_count == MAX_ALLOCATIONS)
        require(cudaErrorMemoryAllocation);
    require(cudaMalloc(&d_array, n * sizeof(T)));
    return (T *)(family.on_device[family.device_count++] = d_array);
}

template <class T> static T *upload(const T *values, size_t n)
{
    T *d_values = device_array<T>(n);
    require(cudaMemcpy(d_values, values, n * sizeof(T), cudaMemcpyHostToDevice));
    return d_values;
}

// On the device, uniform in [low, high).
template <class T = float> static T *random_reals(size_t n, float low = 0, float high = 1)
{
    T *values = host_array<T>(n);
    for (size_t i = 0; i < n; i++)
        values[i] = (T)(low + (high - low) * (float)(next_random() >> 8) * 0x1p-24f);
    return upload(values, n);
}

// On the device, uniform in [0, limit).
template <class T = int> static T *random_integers(size_t n, unsigned limit)
{
    T *values = host_array<T>(n);
    for (size_t i = 0; i < n; i++)
        values[i] = (T)next_below(limit);
    return upload(values, n);
}

// Where the variants write. It is all zeros before each one.
template <class T> struct Output {
    T *d, *first, *latest;
    size_t n;
    double tolerance; // as a share of 1 + |value|
    int variants;
};

template <class T> static Output<T> output(size_t n, double tolerance = 0)
{
    Output<T> out = {device_array<T>(n), host_array<T>(n), host_array<T>(n), n, tolerance, 0};
    require(cudaMemset(out.d, 0, n * sizeof(T)));
    return out;
}

// Compares what the last launch wrote with what the first did, which must not be all zeros.
template <class T> static void agree(Output<T> *out, const char *file, int line)
{
    T *values = out->variants++ ? out->latest : out->first;
    require(cudaGetLastError());
    require(cudaMemcpy(values, out->d, out->n * sizeof(T), cudaMemcpyDeviceToHost));
    require(cudaMemset(out->d, 0, out->n * sizeof(T)));

    bool written = false;
    for (size_t i = 0; i < out->n; i++) {
        const double actual = (double)values[i], expected = (double)out->first[i];
        written |= actual != 0;
        if (!(fabs(actual - expected) <= out->tolerance * (1 + fabs(expected)))) {
            fprintf(stderr, "%s:%d: element %zu is %.9g, but the first variant gave %.9g\n", file,
                    line, i, actual, expected);
            family.failures++;
            return;
        }
    }
    if (!written) {
        fprintf(stderr, "%s:%d: the output is all zeros\n", file, line);
        family.failures++;
    }
}

// Returns the program's exit status.
static inline int finish(void)
{
    while (family.device_count)
        require(cudaFree(family.on_device[--family.device_count]));
    while (family.host_count)
        free(family.on_host[--family.host_count]);
    return family.failures != 0;
}

// The sum of a whole warp's values, in every lane.
template <class T> static __device__ T warp_sum(T value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_xor_sync(FULL_WARP, value, offset);
    return value;
}
