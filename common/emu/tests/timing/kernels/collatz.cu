// Steps until each number reaches 1: integer loops whose lengths differ within a warp.
#include "corpus.h"

enum { N = 1 << 17, BLOCK = 128 };

static __device__ int count_steps(long long value)
{
    int steps = 0;
    while (value != 1) {
        if (value % 2 == 0)
            value /= 2;
        else
            value = 3 * value + 1;
        steps++;
    }
    return steps;
}

__global__ void collatz_chunks(const int *in, int *steps)
{
    const int first = (blockIdx.x * BLOCK + threadIdx.x) * 16;
    for (int i = first; i < first + 16; i++)
        steps[i] = count_steps(in[i] + 1);
}

__global__ void collatz_plain(const int *in, int *steps)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    steps[i] = count_steps(in[i] + 1);
}

__global__ void collatz_skip_zeros(const int *in, int *steps)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned long long value = in[i] + 1;
    int count = 0;
    for (;;) {
        const int zeros = __ffsll(value) - 1;
        value >>= zeros;
        count += zeros;
        if (value == 1)
            break;
        value = 3 * value + 1;
        count++;
    }
    steps[i] = count;
}

int main(void)
{
    const int *d_in = random_integers(N, 100000);
    Output<int> out = output<int>(N);
    collatz_chunks<<<N / BLOCK / 16, BLOCK>>>(d_in, out.d);
    AGREE(out);
    collatz_plain<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    collatz_skip_zeros<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
