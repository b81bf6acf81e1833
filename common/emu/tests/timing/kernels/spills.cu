// Each thread relaxes a ring of 48 values, with room for them in registers, or without.
#include "corpus.h"

enum { THREADS = 132 * 1024, RING = 48, BLOCK = 256, ROUNDS = 16 };

template <int UNROLL> static __device__ void relax_ring(const float *in, int rounds, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float ring[RING], sum = 0;
#pragma unroll
    for (int k = 0; k < RING; k++)
        ring[k] = in[i + k];
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll UNROLL
        for (int k = 0; k < RING; k++)
            ring[k] = 0.6f * ring[k] + 0.4f * ring[k + 7 < RING ? k + 7 : k + 7 - RING];
#pragma unroll
    for (int k = 0; k < RING; k++)
        sum += (k + 1) * ring[k];
    out[i] = sum;
}

__global__ void ring_not_unrolled(const float *in, int rounds, float *out)
{
    relax_ring<4>(in, rounds, out);
}

__global__ void __launch_bounds__(BLOCK, 8)
    ring_32_registers(const float *in, int rounds, float *out)
{
    relax_ring<RING>(in, rounds, out);
}

__global__ void __launch_bounds__(BLOCK, 5)
    ring_48_registers(const float *in, int rounds, float *out)
{
    relax_ring<RING>(in, rounds, out);
}

__global__ void ring_in_registers(const float *in, int rounds, float *out)
{
    relax_ring<RING>(in, rounds, out);
}

int main(void)
{
    const float *d_in = random_reals(THREADS + RING);
    Output<float> out = output<float>(THREADS, 1e-5);
    ring_not_unrolled<<<THREADS / BLOCK, BLOCK>>>(d_in, ROUNDS, out.d);
    AGREE(out);
    ring_32_registers<<<THREADS / BLOCK, BLOCK>>>(d_in, ROUNDS, out.d);
    AGREE(out);
    ring_48_registers<<<THREADS / BLOCK, BLOCK>>>(d_in, ROUNDS, out.d);
    AGREE(out);
    ring_in_registers<<<THREADS / BLOCK, BLOCK>>>(d_in, ROUNDS, out.d);
    AGREE(out);
    return finish();
}
