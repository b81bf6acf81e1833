// One step of the Adam optimizer, in place, over four arrays of 14 MB.
#include "corpus.h"

enum { N = 3584 * 1024, BLOCK = 256, CHUNK = 16, STEP = 10 };
#define RATE 0.1f
#define BETA_1 0.9f
#define BETA_2 0.999f

// `unbias` holds the factors that correct the two moments for having started at zero.
static __device__ void update(float slope, float2 unbias, float *mean, float *square, float *weight)
{
    const float m = BETA_1 * *mean + (1 - BETA_1) * slope;
    const float v = BETA_2 * *square + (1 - BETA_2) * slope * slope;
    *mean = m;
    *square = v;
    *weight -= RATE * m * unbias.x / (sqrtf(v * unbias.y) + 1e-8f);
}

static __host__ __device__ float2 unbias_at(int step)
{
    return make_float2(1 / (1 - powf(BETA_1, (float)step)), 1 / (1 - powf(BETA_2, (float)step)));
}

__global__ void adam_chunks(const float *slopes, float2 unbias, float *means, float *squares,
                            float *weights)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * CHUNK;
    for (int i = first; i < first + CHUNK; i++)
        update(slopes[i], unbias, &means[i], &squares[i], &weights[i]);
}

__global__ void adam_powers_per_thread(const float *slopes, int step, float *means, float *squares,
                                       float *weights)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    update(slopes[i], unbias_at(step), &means[i], &squares[i], &weights[i]);
}

__global__ void adam_grid_stride(const float *slopes, int n, float2 unbias, float *means,
                                 float *squares, float *weights)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        update(slopes[i], unbias, &means[i], &squares[i], &weights[i]);
}

__global__ void adam_vectors(const float4 *slopes, float2 unbias, float4 *means, float4 *squares,
                             float4 *weights)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 slope = slopes[i];
    float4 m = means[i], v = squares[i], w = weights[i];
    update(slope.x, unbias, &m.x, &v.x, &w.x);
    update(slope.y, unbias, &m.y, &v.y, &w.y);
    update(slope.z, unbias, &m.z, &v.z, &w.z);
    update(slope.w, unbias, &m.w, &v.w, &w.w);
    means[i] = m;
    squares[i] = v;
    weights[i] = w;
}

static void restore(float *d_means, float *d_squares, const float *d_start)
{
    require(cudaMemcpy(d_means, d_start, N * sizeof(float), cudaMemcpyDeviceToDevice));
    require(cudaMemcpy(d_squares, d_start, N * sizeof(float), cudaMemcpyDeviceToDevice));
}

int main(void)
{
    const float *d_slopes = random_reals(N, -1, 1), *d_start = random_reals(N, 0.01f, 0.1f);
    float *d_means = device_array<float>(N), *d_squares = device_array<float>(N);
    const float2 unbias = unbias_at(STEP);
    Output<float> out = output<float>(N, 1e-5);
    restore(d_means, d_squares, d_start);
    adam_chunks<<<N / CHUNK / BLOCK, BLOCK>>>(d_slopes, unbias, d_means, d_squares, out.d);
    AGREE(out);
    restore(d_means, d_squares, d_start);
    adam_powers_per_thread<<<N / BLOCK, BLOCK>>>(d_slopes, STEP, d_means, d_squares, out.d);
    AGREE(out);
    restore(d_means, d_squares, d_start);
    adam_grid_stride<<<256, BLOCK>>>(d_slopes, N, unbias, d_means, d_squares, out.d);
    AGREE(out);
    restore(d_means, d_squares, d_start);
    adam_vectors<<<N / 4 / BLOCK, BLOCK>>>((const float4 *)d_slopes, unbias, (float4 *)d_means,
                                           (float4 *)d_squares, (float4 *)out.d);
    AGREE(out);
    return finish();
}
