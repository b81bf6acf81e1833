// A split by two bits at a time, in which the host reads each digit's total and hands back the
// places. So it knows something of the data while the scans' launches go by.
#include "lab.h"
#include "scan/scan.h"
#include "sort.h"

enum { THREADS = 128, DIGIT_BITS = 2, DIGITS = 1 << DIGIT_BITS, STRETCH = 8 };

typedef struct {
    int of[DIGITS];
} PerDigit;

// Counts digits in a row of `threads` cells for each digit.
static __global__ void count(const unsigned *in, int n, int shift, int threads, int *counts,
                             int *copy, PerDigit *totals)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x;
    if (thread >= threads)
        return;
    PerDigit own = {};
    for (int i = thread * STRETCH; i < min(n, (thread + 1) * STRETCH); i++)
        own.of[in[i] >> shift & (DIGITS - 1)]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        counts[digit * threads + thread] = copy[digit * threads + thread] = own.of[digit];
        atomicAdd(&totals->of[digit], own.of[digit]);
    }
}

static __global__ void place(const unsigned *in, int n, int shift, int threads, const int *scanned,
                             PerDigit starts, unsigned *out)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x;
    if (thread >= threads)
        return;
    for (int digit = 0; digit < DIGITS; digit++)
        starts.of[digit] += scanned[digit * threads + thread] - scanned[digit * threads];
    for (int i = thread * STRETCH; i < min(n, (thread + 1) * STRETCH); i++)
        out[starts.of[in[i] >> shift & (DIGITS - 1)]++] = in[i];
}

static PerDigit starts_of(const PerDigit *d_totals)
{
    PerDigit totals, starts = {};
    CUDA_CHECK(cudaMemcpy(&totals, d_totals, sizeof totals, cudaMemcpyDeviceToHost));
    for (int digit = 1; digit < DIGITS; digit++)
        starts.of[digit] = starts.of[digit - 1] + totals.of[digit - 1];
    return starts;
}

void sort(const unsigned *in, int n, unsigned *out)
{
    const int threads = ceil_div(n, STRETCH), blocks = ceil_div(threads, THREADS);
    const size_t padded = nextPow2(DIGITS * threads);
    int *d_counts;
    CUDA_CHECK(cudaMalloc(&d_counts, (2 * padded + n + DIGITS) * sizeof(int)));
    int *d_scanned = d_counts + padded;
    unsigned *d_keys = (unsigned *)d_scanned + padded;
    PerDigit *d_totals = (PerDigit *)(d_keys + n);
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        unsigned *to = in == d_keys ? out : d_keys;
        CUDA_CHECK(cudaMemset(d_totals, 0, sizeof *d_totals));
        count<<<blocks, THREADS>>>(in, n, shift, threads, d_counts, d_scanned, d_totals);
        const PerDigit starts = starts_of(d_totals);
        exclusive_scan(d_counts, DIGITS * threads, d_scanned);
        place<<<blocks, THREADS>>>(in, n, shift, threads, d_scanned, starts, to);
        CUDA_CHECK(cudaGetLastError());
        in = to;
    }
    CUDA_CHECK(cudaFree(d_counts));
}
