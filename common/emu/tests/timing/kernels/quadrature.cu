// Each thread's share of the integral of 4 / (1 + x^2), in doubles and in floats.
#include "corpus.h"

enum { SHARES = 1 << 15, STEPS = 512, BLOCK = 128 };

template <class T> static __device__ T share(int i)
{
    const T width = (T)1 / (SHARES * STEPS);
    T sum = 0;
    for (int s = 0; s < STEPS; s++) {
        const T x = (i * STEPS + s + (T)0.5) * width;
        sum += 4 / (1 + x * x);
    }
    return sum;
}

__global__ void integral_few_threads(double *out)
{
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < SHARES; i += gridDim.x * BLOCK)
        out[i] = share<double>(i);
}

__global__ void integral_double(double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = share<double>(i);
}

__global__ void integral_float(double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = share<float>(i);
}

// Newton's step for the reciprocal, from the last one: multiplications and additions only.
__global__ void integral_double_newton(double *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const double width = 1.0 / (SHARES * STEPS);
    double x = (i * STEPS + 0.5) * width, inverse = 1 / (1 + x * x), sum = 0;
    for (int s = 0; s < STEPS; s++) {
        inverse *= 2 - (1 + x * x) * inverse;
        sum += 4 * inverse;
        x += width;
    }
    out[i] = sum;
}

int main(void)
{
    Output<double> out = output<double>(SHARES, 1e-4);
    integral_few_threads<<<32, BLOCK>>>(out.d);
    AGREE(out);
    integral_double<<<SHARES / BLOCK, BLOCK>>>(out.d);
    AGREE(out);
    integral_float<<<SHARES / BLOCK, BLOCK>>>(out.d);
    AGREE(out);
    integral_double_newton<<<SHARES / BLOCK, BLOCK>>>(out.d);
    AGREE(out);
    return finish();
}
