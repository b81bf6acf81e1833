// Each particle's kinetic energy, from an array of structures and from a structure of arrays.
#include "corpus.h"

enum { N = 1 << 21, BLOCK = 256, FIELDS = 12 };

struct Particle {
    float x, y, z, charge, vx, vy, vz, mass, red, green, blue, age;
};

static __device__ float energy(float vx, float vy, float vz, float mass)
{
    return 0.5f * mass * (vx * vx + vy * vy + vz * vz);
}

__global__ void energy_structures(const Particle *particles, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = energy(particles[i].vx, particles[i].vy, particles[i].vz, particles[i].mass);
}

__global__ void energy_staged(const float *words, float *out)
{
    __shared__ Particle own[BLOCK];
    for (int k = threadIdx.x; k < BLOCK * FIELDS; k += BLOCK)
        ((float *)own)[k] = words[blockIdx.x * BLOCK * FIELDS + k];
    __syncthreads();
    const Particle *p = &own[threadIdx.x];
    out[blockIdx.x * BLOCK + threadIdx.x] = energy(p->vx, p->vy, p->vz, p->mass);
}

__global__ void energy_pointers(const Particle *particles, const int *slots, float *out)
{
    const int i = slots[blockIdx.x * BLOCK + threadIdx.x];
    out[i] = energy(particles[i].vx, particles[i].vy, particles[i].vz, particles[i].mass);
}

__global__ void energy_arrays(const float *fields, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = energy(fields[i], fields[N + i], fields[2 * N + i], fields[3 * N + i]);
}

int main(void)
{
    float *words = host_array<float>(N * FIELDS), *fields = host_array<float>(4 * N);
    int *slots = host_array<int>(N);
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 4; k++)
            words[i * FIELDS + 4 + k] = fields[k * N + i] = next_random() * 0x1p-32f;
        slots[i] = i * 40503u % N; // An odd multiplier permutes them.
    }
    const float *d_words = upload(words, N * FIELDS), *d_fields = upload(fields, 4 * N);
    const int *d_slots = upload(slots, N);
    Output<float> out = output<float>(N, 1e-6);
    energy_structures<<<N / BLOCK, BLOCK>>>((const Particle *)d_words, out.d);
    AGREE(out);
    energy_staged<<<N / BLOCK, BLOCK>>>(d_words, out.d);
    AGREE(out);
    energy_pointers<<<N / BLOCK, BLOCK>>>((const Particle *)d_words, d_slots, out.d);
    AGREE(out);
    energy_arrays<<<N / BLOCK, BLOCK>>>(d_fields, out.d);
    AGREE(out);
    return finish();
}
