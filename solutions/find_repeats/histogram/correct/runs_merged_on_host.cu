// A thread counts runs of equal bytes, each with one atomic. A grid of fixed size leaves each
// block's bins in kept scratch, and the host adds those up.
#include "histogram.h"
#include "lab.h"

enum { BLOCKS = 40, STRETCH = 32 };

// Launch: any number of blocks of BINS threads.
static __global__ void count_runs(const unsigned char *in, int n, unsigned *partial)
{
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads(); // The bins are cleared before anyone counts.
    unsigned value = 0, run = 0;
    for (int first = (blockIdx.x * BINS + threadIdx.x) * STRETCH; first < n;
         first += gridDim.x * BINS * STRETCH)
        for (int i = first; i < min(n, first + STRETCH); i++) {
            if (in[i] != value) {
                atomicAdd(&own[value], run);
                value = in[i];
                run = 0;
            }
            run++;
        }
    atomicAdd(&own[value], run);
    __syncthreads(); // All have counted before the bins are read.
    partial[blockIdx.x * BINS + threadIdx.x] = own[threadIdx.x];
}

void histogram(const unsigned char *in, int n, unsigned *bins)
{
    static unsigned partial[BLOCKS * BINS], *d_partial;
    if (!d_partial)
        CUDA_CHECK(cudaMalloc(&d_partial, sizeof partial));
    count_runs<<<BLOCKS, BINS>>>(in, n, d_partial);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(partial, d_partial, sizeof partial, cudaMemcpyDeviceToHost));
    for (int i = BINS; i < BLOCKS * BINS; i++)
        partial[i % BINS] += partial[i];
    CUDA_CHECK(cudaMemcpy(bins, partial, BINS * sizeof *bins, cudaMemcpyHostToDevice));
}
