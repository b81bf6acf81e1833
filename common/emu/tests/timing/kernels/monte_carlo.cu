// Counts the random points that fall inside a quarter circle: integer work, and conversions.
#include "corpus.h"

enum { STREAMS = 1 << 17, DRAWS = 128, BLOCK = 256 };

static __device__ float uniform(unsigned *state)
{
    unsigned x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    *state = x;
    return (x >> 8) * 0x1p-24f;
}

static __device__ int hit(unsigned *state)
{
    const float x = uniform(state), y = uniform(state);
    return x * x + y * y <= 1;
}

__global__ void pi_state_in_memory(const unsigned *seeds, unsigned *states, int *hits)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    states[i] = seeds[i];
    for (int draw = 0; draw < DRAWS; draw++)
        hits[i] += hit(&states[i]);
}

__global__ void pi_double_root(const unsigned *seeds, int *hits)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned state = seeds[i];
    int count = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const double x = uniform(&state), y = uniform(&state);
        count += sqrt(x * x + y * y) <= 1;
    }
    hits[i] = count;
}

__global__ void pi_registers(const unsigned *seeds, int *hits)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned state = seeds[i];
    int count = 0;
    for (int draw = 0; draw < DRAWS; draw++)
        count += hit(&state);
    hits[i] = count;
}

int main(void)
{
    const unsigned *d_seeds = random_integers<unsigned>(STREAMS, ~0u);
    unsigned *d_states = device_array<unsigned>(STREAMS);
    Output<int> out = output<int>(STREAMS, 0.015); // A point on the circle may round either way.
    pi_state_in_memory<<<STREAMS / BLOCK, BLOCK>>>(d_seeds, d_states, out.d);
    AGREE(out);
    pi_double_root<<<STREAMS / BLOCK, BLOCK>>>(d_seeds, out.d);
    AGREE(out);
    pi_registers<<<STREAMS / BLOCK, BLOCK>>>(d_seeds, out.d);
    AGREE(out);
    return finish();
}
