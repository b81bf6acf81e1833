// Sums of decimal digits: integer division by a variable, by a constant, and in doubles.
#include "corpus.h"

enum { N = 1 << 21, BLOCK = 256 };

template <class T> static __device__ int digit_sum(T value, T base)
{
    int sum = 0;
    for (; value > 0; value /= base)
        sum += value % base;
    return sum;
}

__global__ void digits_long_long(const int *in, long long base, int *sums)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    sums[i] = digit_sum<long long>(in[i], base);
}

__global__ void digits_variable_base(const int *in, int base, int *sums)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    sums[i] = digit_sum<int>(in[i], base);
}

__global__ void digits_constant_base(const int *in, int *sums)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    sums[i] = digit_sum<unsigned>(in[i], 10);
}

__global__ void digits_by_doubles(const int *in, int *sums)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    int sum = 0;
    for (double value = in[i]; value > 0;) {
        const double rest = floor(value / 10.0);
        sum += (int)(value - 10 * rest);
        value = rest;
    }
    sums[i] = sum;
}

int main(void)
{
    const int *d_in = random_integers(N, 1000000000);
    Output<int> out = output<int>(N);
    digits_long_long<<<N / BLOCK, BLOCK>>>(d_in, 10, out.d);
    AGREE(out);
    digits_variable_base<<<N / BLOCK, BLOCK>>>(d_in, 10, out.d);
    AGREE(out);
    digits_constant_base<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    digits_by_doubles<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
