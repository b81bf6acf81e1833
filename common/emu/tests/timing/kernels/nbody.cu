// The pull along x of 512 masses on each of many probes.
#include "corpus.h"

enum { PROBES = 1 << 15, MASSES = 512, BLOCK = 128 };

static __device__ float squared_distance(float4 a, float4 b)
{
    const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z + 0.01f;
}

static __device__ float pull(float4 probe, float4 mass)
{
    const float inverse = rsqrtf(squared_distance(probe, mass));
    return mass.w * (mass.x - probe.x) * inverse * inverse * inverse;
}

__global__ void nbody_divide(const float4 *probes, const float4 *masses, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < MASSES; j++) {
        const float distance = sqrtf(squared_distance(probes[i], masses[j]));
        sum += masses[j].w * (masses[j].x - probes[i].x) / (distance * distance * distance);
    }
    out[i] = sum;
}

__global__ void nbody_rsqrt(const float4 *probes, const float4 *masses, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < MASSES; j++)
        sum += pull(probes[i], masses[j]);
    out[i] = sum;
}

__global__ void nbody_shared(const float4 *probes, const float4 *masses, float *out)
{
    __shared__ float4 tile[BLOCK];
    const float4 probe = probes[blockIdx.x * BLOCK + threadIdx.x];
    float sum = 0;
    for (int first = 0; first < MASSES; first += BLOCK) {
        tile[threadIdx.x] = masses[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < BLOCK; j++)
            sum += pull(probe, tile[j]);
        __syncthreads();
    }
    out[blockIdx.x * BLOCK + threadIdx.x] = sum;
}

__global__ void nbody_warp_per_probe(const float4 *probes, const float4 *masses, float *out)
{
    const int i = (blockIdx.x * BLOCK + threadIdx.x) / 32;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < MASSES; j += 32)
        sum += pull(probes[i], masses[j]);
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        out[i] = sum;
}

int main(void)
{
    const float4 *d_probes = (float4 *)random_reals(4 * PROBES),
                 *d_masses = (float4 *)random_reals(4 * MASSES);
    Output<float> out = output<float>(PROBES, 2e-3);
    nbody_divide<<<PROBES / BLOCK, BLOCK>>>(d_probes, d_masses, out.d);
    AGREE(out);
    nbody_rsqrt<<<PROBES / BLOCK, BLOCK>>>(d_probes, d_masses, out.d);
    AGREE(out);
    nbody_shared<<<PROBES / BLOCK, BLOCK>>>(d_probes, d_masses, out.d);
    AGREE(out);
    nbody_warp_per_probe<<<PROBES * 32 / BLOCK, BLOCK>>>(d_probes, d_masses, out.d);
    AGREE(out);
    return finish();
}
