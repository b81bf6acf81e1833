// Solves many systems a[i] x[i - 1] + b[i] x[i] + c[i] x[i + 1] = d[i], of 64 unknowns each.
#include "corpus.h"

enum { SYSTEMS = 16384, N = 64, GROUP = 32 };

// `ratios` may be c, and x may be d.
static __device__ void thomas(const float *a, const float *b, const float *c, const float *d,
                              float *ratios, float *x)
{
    float ratio = 0, value = 0;
    for (int i = 0; i < N; i++) {
        const float pivot = b[i] - a[i] * ratio;
        ratio = c[i] / pivot;
        value = (d[i] - a[i] * value) / pivot;
        ratios[i] = ratio;
        x[i] = value;
    }
    for (int i = N - 2; i >= 0; i--)
        x[i] = value = x[i] - ratios[i] * value;
}

template <int PITCH>
static __device__ void thomas_staged(const float *a, const float *b, const float *c, const float *d,
                                     float *x)
{
    __shared__ float bands[4][GROUP][PITCH];
    const int t = threadIdx.x, first = blockIdx.x * GROUP * N;
    for (int i = t; i < GROUP * N; i += GROUP) {
        bands[0][i / N][i % N] = a[first + i];
        bands[1][i / N][i % N] = b[first + i];
        bands[2][i / N][i % N] = c[first + i];
        bands[3][i / N][i % N] = d[first + i];
    }
    __syncthreads();
    thomas(bands[0][t], bands[1][t], bands[2][t], bands[3][t], bands[2][t], bands[3][t]);
    __syncthreads();
    for (int i = t; i < GROUP * N; i += GROUP)
        x[first + i] = bands[3][i / N][i % N];
}

__global__ void thomas_in_global(const float *a, const float *b, const float *c, const float *d,
                                 float *ratios, float *x)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * N;
    thomas(a + first, b + first, c + first, d + first, ratios + first, x + first);
}

__global__ void thomas_shared_conflicts(const float *a, const float *b, const float *c,
                                        const float *d, float *x)
{
    thomas_staged<N>(a, b, c, d, x);
}

__global__ void thomas_shared_padded(const float *a, const float *b, const float *c, const float *d,
                                     float *x)
{
    thomas_staged<N + 1>(a, b, c, d, x);
}

// Each round removes an equation's two neighbours, and doubles the distance to its next ones.
__global__ void tridiagonal_cyclic(const float *a, const float *b, const float *c, const float *d,
                                   float *x)
{
    __shared__ float as[N], bs[N], cs[N], ds[N];
    const int t = threadIdx.x, i = blockIdx.x * N + t;
    float own_a = a[i], own_b = b[i], own_c = c[i], own_d = d[i];
    for (int span = 1; span < N; span *= 2) {
        as[t] = own_a;
        bs[t] = own_b;
        cs[t] = own_c;
        ds[t] = own_d;
        __syncthreads();
        if (t >= span) {
            const float factor = own_a / bs[t - span];
            own_a = -factor * as[t - span];
            own_b -= factor * cs[t - span];
            own_d -= factor * ds[t - span];
        }
        if (t + span < N) {
            const float factor = own_c / bs[t + span];
            own_c = -factor * cs[t + span];
            own_b -= factor * as[t + span];
            own_d -= factor * ds[t + span];
        }
        __syncthreads();
    }
    x[i] = own_d / own_b;
}

int main(void)
{
    const float *d_a = random_reals(SYSTEMS * N, -1, -0.8f);
    const float *d_b = random_reals(SYSTEMS * N, 2.1f, 2.5f);
    const float *d_c = random_reals(SYSTEMS * N, -1, -0.8f), *d_d = random_reals(SYSTEMS * N);
    float *d_ratios = device_array<float>(SYSTEMS * N);
    Output<float> out = output<float>(SYSTEMS * N, 1e-4);
    thomas_in_global<<<SYSTEMS / 128, 128>>>(d_a, d_b, d_c, d_d, d_ratios, out.d);
    AGREE(out);
    thomas_shared_conflicts<<<SYSTEMS / GROUP, GROUP>>>(d_a, d_b, d_c, d_d, out.d);
    AGREE(out);
    thomas_shared_padded<<<SYSTEMS / GROUP, GROUP>>>(d_a, d_b, d_c, d_d, out.d);
    AGREE(out);
    tridiagonal_cyclic<<<SYSTEMS, N>>>(d_a, d_b, d_c, d_d, out.d);
    AGREE(out);
    return finish();
}
