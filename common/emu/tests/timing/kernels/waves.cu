// Sums 16 harmonics at each point: sines in double, in float, by the intrinsic, and by recurrence.
#include "corpus.h"

enum { N = 1 << 19, HARMONICS = 16, BLOCK = 256 };

__global__ void waves_double(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    double sum = 0;
    for (int k = 1; k <= HARMONICS; k++)
        sum += sin((double)k * in[i]) / k;
    out[i] = sum;
}

__global__ void waves_float(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int k = 1; k <= HARMONICS; k++)
        sum += sinf(k * in[i]) / k;
    out[i] = sum;
}

__global__ void waves_intrinsic(const float *in, int harmonics, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int k = 1; k <= harmonics; k++)
        sum += __fdividef(__sinf(k * in[i]), k);
    out[i] = sum;
}

__global__ void waves_recurrence(const float *in, float *out)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const float twice_cosine = 2 * __cosf(in[i]);
    float before = 0, sine = __sinf(in[i]), sum = 0;
#pragma unroll
    for (int k = 1; k <= HARMONICS; k++) {
        const float next = twice_cosine * sine - before;
        sum += sine * (1.0f / k);
        before = sine;
        sine = next;
    }
    out[i] = sum;
}

int main(void)
{
    const float *d_in = random_reals(N, -3, 3);
    Output<float> out = output<float>(N, 1e-3);
    waves_double<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    waves_float<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    waves_intrinsic<<<N / BLOCK, BLOCK>>>(d_in, HARMONICS, out.d);
    AGREE(out);
    waves_recurrence<<<N / BLOCK, BLOCK>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
