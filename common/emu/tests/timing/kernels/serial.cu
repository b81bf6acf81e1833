// Moving averages of a short signal, by a lone thread, a lone warp and a grid.
#include "corpus.h"

enum { N = 4096, WINDOW = 8 };

static __device__ float average(const float *in, int i)
{
    float sum = 0;
    for (int k = 0; k < WINDOW; k++)
        sum += in[i + k];
    return sum / WINDOW;
}

__global__ void average_one_thread(const float *in, int n, float *out)
{
    for (int i = 0; i < n; i++)
        out[i] = average(in, i);
}

__global__ void average_running_sum(const float *__restrict__ in, int n, float *__restrict__ out)
{
    float mean = average(in, 0);
    for (int i = 0; i < n; i++) {
        out[i] = mean;
        mean += (in[i + WINDOW] - in[i]) / WINDOW;
    }
}

__global__ void average_one_warp(const float *in, int n, float *out)
{
    for (int i = threadIdx.x; i < n; i += 32)
        out[i] = average(in, i);
}

__global__ void average_grid(const float *in, float *out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = average(in, i);
}

int main(void)
{
    const float *d_in = random_reals(N + WINDOW);
    Output<float> out = output<float>(N, 1e-4);
    average_one_thread<<<1, 1>>>(d_in, N, out.d);
    AGREE(out);
    average_running_sum<<<1, 1>>>(d_in, N, out.d);
    AGREE(out);
    average_one_warp<<<1, 32>>>(d_in, N, out.d);
    AGREE(out);
    average_grid<<<N / 128, 128>>>(d_in, out.d);
    AGREE(out);
    return finish();
}
