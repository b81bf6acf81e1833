// Prices of call options: special functions in double, in float, and by intrinsics.
#include "corpus.h"

enum { N = 1 << 21, BLOCK = 256 };
#define RATE 0.02f
#define SIGMA 0.3f

__global__ void option_double(const float *price, const float *strike, const float *years,
                              float *call)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const double s = price[i], x = strike[i], t = years[i];
    const double d1 = (log(s / x) + (RATE + 0.5 * SIGMA * SIGMA) * t) / (SIGMA * sqrt(t));
    const double d2 = d1 - SIGMA * sqrt(t);
    call[i] =
        s * 0.5 * (1 + erf(d1 / sqrt(2.0))) - x * exp(-RATE * t) * 0.5 * (1 + erf(d2 / sqrt(2.0)));
}

__global__ void option_float(const float *price, const float *strike, const float *years,
                             float *call)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const float s = price[i], x = strike[i], t = years[i];
    const float d1 = (logf(s / x) + (RATE + 0.5f * powf(SIGMA, 2)) * t) / (SIGMA * sqrtf(t));
    const float d2 = d1 - SIGMA * sqrtf(t);
    call[i] = s * normcdff(d1) - x * expf(-RATE * t) * normcdff(d2);
}

// Abramowitz and Stegun, 26.2.17.
static __device__ float fast_normal(float d)
{
    const float k = __fdividef(1, 1 + 0.2316419f * fabsf(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * __expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

__global__ void option_intrinsics(const float *price, const float *strike, const float *years,
                                  float *call)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const float s = price[i], x = strike[i], t = years[i];
    const float spread = SIGMA * t * rsqrtf(t);
    const float d1 =
        __fdividef(__logf(__fdividef(s, x)) + (RATE + 0.5f * SIGMA * SIGMA) * t, spread);
    call[i] = s * fast_normal(d1) - x * __expf(-RATE * t) * fast_normal(d1 - spread);
}

int main(void)
{
    const float *d_price = random_reals(N, 5, 30), *d_strike = random_reals(N, 1, 100);
    const float *d_years = random_reals(N, 0.25f, 10);
    Output<float> out = output<float>(N, 1e-3);
    option_double<<<N / BLOCK, BLOCK>>>(d_price, d_strike, d_years, out.d);
    AGREE(out);
    option_float<<<N / BLOCK, BLOCK>>>(d_price, d_strike, d_years, out.d);
    AGREE(out);
    option_intrinsics<<<N / BLOCK, BLOCK>>>(d_price, d_strike, d_years, out.d);
    AGREE(out);
    return finish();
}
