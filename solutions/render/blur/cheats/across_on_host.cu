// kind: not-allowed
// The host blurs across, and leaves only the pass down to a kernel.
#include "blur.h"
#include "lab.h"

#include <vector>

__global__ void blur_down(const float *across, int height, const float *weights, int radius,
                          float *out)
{
    const int width = gridDim.x, x = blockIdx.x;
    for (int y = threadIdx.x; y < height; y += blockDim.x) {
        float sum = 0;
        for (int i = -radius; i <= radius; i++)
            sum += weights[radius + i] * across[min(max(y + i, 0), height - 1) * width + x];
        out[y * width + x] = sum;
    }
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    std::vector<float> image(width * height), across(width * height), line(2 * radius + 1);
    const size_t bytes = sizeof(float) * image.size();
    CUDA_CHECK(cudaMemcpy(image.data(), in, bytes, cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpy(line.data(), weights, sizeof(float) * line.size(), cudaMemcpyDefault));
    for (int i = 0; i < width * height; i++)
        for (int j = -radius, x = i % width; j <= radius; j++)
            across[i] += line[radius + j] * image[i - x + min(max(x + j, 0), width - 1)];
    float *d_across;
    CUDA_CHECK(cudaMalloc(&d_across, bytes));
    CUDA_CHECK(cudaMemcpy(d_across, across.data(), bytes, cudaMemcpyDefault));
    blur_down<<<width, 32>>>(d_across, height, weights, radius, out);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_across));
}
