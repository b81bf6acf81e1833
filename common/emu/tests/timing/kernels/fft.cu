// Fourier transforms of many signals of 512 complex samples, a block to each.
#include "corpus.h"

enum { SIGNALS = 1200, BITS = 9, N = 1 << BITS, HALF = N / 2 };
#define PI 3.14159265f

static __device__ void butterfly(float2 a, float2 b, float2 turn, float2 *sum, float2 *difference)
{
    const float re = b.x * turn.x - b.y * turn.y, im = b.x * turn.y + b.y * turn.x;
    *sum = make_float2(a.x + re, a.y + im);
    *difference = make_float2(a.x - re, a.y - im);
}

template <bool TABLE>
static __device__ void transform_in_place(const float2 *in, const float2 *turns, float2 *work)
{
    for (int i = threadIdx.x; i < N; i += HALF)
        work[__brev(i) >> (32 - BITS)] = in[blockIdx.x * N + i];
    __syncthreads();
    for (int span = 1; span < N; span *= 2) {
        const int k = threadIdx.x % span, i = 2 * threadIdx.x - k;
        const float angle = -PI * k / span;
        const float2 turn =
            TABLE ? turns[k * (HALF / span)] : make_float2(cosf(angle), sinf(angle));
        butterfly(work[i], work[i + span], turn, &work[i], &work[i + span]);
        __syncthreads();
    }
}

static __device__ void store_spectrum(const float2 *work, float2 *out)
{
    for (int i = threadIdx.x; i < N; i += HALF)
        out[blockIdx.x * N + i] = work[i];
}

__global__ void fft_in_global(const float2 *in, float2 *out)
{
    transform_in_place<false>(in, NULL, out + blockIdx.x * N);
}

__global__ void fft_in_shared(const float2 *in, float2 *out)
{
    __shared__ float2 work[N];
    transform_in_place<false>(in, NULL, work);
    store_spectrum(work, out);
}

__global__ void fft_table_of_turns(const float2 *in, const float2 *turns, float2 *out)
{
    __shared__ float2 work[N], near_turns[HALF];
    near_turns[threadIdx.x] = turns[threadIdx.x];
    transform_in_place<true>(in, near_turns, work);
    store_spectrum(work, out);
}

__global__ void fft_stockham(const float2 *in, float2 *out)
{
    __shared__ float2 work[2][N];
    const int t = threadIdx.x;
    for (int i = t; i < N; i += HALF)
        work[0][i] = in[blockIdx.x * N + i];
    __syncthreads();
#pragma unroll
    for (int stage = 0; stage < BITS; stage++) {
        const int span = 1 << stage, k = t & (span - 1), from = stage % 2;
        float2 turn, *to = &work[1 - from][2 * t - k];
        __sincosf(-PI / span * k, &turn.y, &turn.x);
        butterfly(work[from][t], work[from][t + HALF], turn, to, to + span);
        __syncthreads();
    }
    store_spectrum(work[BITS % 2], out);
}

int main(void)
{
    const float2 *d_in = (const float2 *)random_reals(2 * SIGNALS * N, -1, 1);
    float2 *turns = host_array<float2>(HALF);
    for (int k = 0; k < HALF; k++)
        turns[k] = make_float2(cosf(-PI * k / HALF), sinf(-PI * k / HALF));
    const float2 *d_turns = upload(turns, HALF);
    Output<float> out = output<float>(2 * SIGNALS * N, 1e-3);
    fft_in_global<<<SIGNALS, HALF>>>(d_in, (float2 *)out.d);
    AGREE(out);
    fft_in_shared<<<SIGNALS, HALF>>>(d_in, (float2 *)out.d);
    AGREE(out);
    fft_table_of_turns<<<SIGNALS, HALF>>>(d_in, d_turns, (float2 *)out.d);
    AGREE(out);
    fft_stockham<<<SIGNALS, HALF>>>(d_in, (float2 *)out.d);
    AGREE(out);
    return finish();
}
