// How often the commonest of each thread's 64 values occurs. The counts are indexed by data.
#include "corpus.h"

enum { THREADS = 1 << 17, SAMPLES = 64, KINDS = 32, BLOCK = 128 };

template <int STRIDE> static __device__ int commonest(const unsigned char *in, int *counts)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    for (int k = 0; k < KINDS; k++)
        counts[k * STRIDE] = 0;
    for (int s = 0; s < SAMPLES; s++)
        counts[in[s * THREADS + i] * STRIDE]++;
    int most = 0;
    for (int k = 0; k < KINDS; k++)
        most = max(most, counts[k * STRIDE]);
    return most;
}

__global__ void mode_global_scratch(const unsigned char *in, int *scratch, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = commonest<1>(in, scratch + i * KINDS);
}

__global__ void mode_local_array(const unsigned char *in, int *out)
{
    int counts[KINDS];
    out[blockIdx.x * BLOCK + threadIdx.x] = commonest<1>(in, counts);
}

__global__ void mode_shared_array(const unsigned char *in, int *out)
{
    __shared__ int counts[KINDS * BLOCK];
    out[blockIdx.x * BLOCK + threadIdx.x] = commonest<BLOCK>(in, counts + threadIdx.x);
}

__global__ void mode_packed_registers(const unsigned char *in, int *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned counts[KINDS / 4] = {0}, most = 0;
    for (int s = 0; s < SAMPLES; s++) {
        const unsigned kind = in[s * THREADS + i];
        for (int k = 0; k < KINDS / 4; k++)
            counts[k] += kind / 4 == k ? 1u << kind % 4 * 8 : 0;
    }
    for (int k = 0; k < KINDS; k++)
        most = max(most, counts[k / 4] >> k % 4 * 8 & 255);
    out[i] = most;
}

int main(void)
{
    const unsigned char *d_in = random_integers<unsigned char>(THREADS * SAMPLES, KINDS);
    int *d_scratch = device_array<int>(THREADS * KINDS);
    Output<int> out = output<int>(THREADS);
    mode_global_scratch<<<THREADS / BLOCK, BLOCK>>>(d_in, d_scratch, out.d);
    AGREE(out);
    mode_local_array<<<THREADS / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    mode_shared_array<<<THREADS / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    mode_packed_registers<<<THREADS / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
