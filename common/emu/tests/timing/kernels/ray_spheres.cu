// Casts a ray from each pixel at a scene of spheres, and from each lit hit another at the light.
#include "corpus.h"

enum { SIDE = 512, SPHERES = 24 };

// A centre, and in w a radius.
static __constant__ float4 constant_scene[SPHERES];

// Rounding is spelled out here and below, so that all variants decide alike at a sphere's rim.
static __device__ float dot(float3 a, float3 b)
{
    return fmaf(a.x, b.x, fmaf(a.y, b.y, __fmul_rn(a.z, b.z)));
}

// Returns the nearest sphere along the ray, or -1.
static __device__ int cast(const float4 *scene, int count, float3 from, float3 along, float *reach)
{
    int nearest = -1;
    *reach = INFINITY;
    for (int i = 0; i < count; i++) {
        const float4 sphere = scene[i];
        const float3 to = make_float3(sphere.x - from.x, sphere.y - from.y, sphere.z - from.z);
        const float middle = dot(to, along);
        const float gap = fmaf(middle, middle, fmaf(sphere.w, sphere.w, -dot(to, to)));
        if (gap > 0) {
            const float distance = middle - sqrtf(gap);
            if (distance > 1e-3f && distance < *reach) {
                *reach = distance;
                nearest = i;
            }
        }
    }
    return nearest;
}

static __device__ void shade(const float4 *scene, int count, float *out)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float3 light = make_float3(0.48f, 0.6f, -0.64f);
    float3 at = make_float3((float)x / SIDE, (float)y / SIDE, 0);
    float reach, brightness = 0;
    const int hit = cast(scene, count, at, make_float3(0, 0, 1), &reach);
    if (hit >= 0) {
        const float4 sphere = scene[hit];
        at.z = reach;
        const float facing =
            dot(make_float3(at.x - sphere.x, at.y - sphere.y, at.z - sphere.z), light);
        brightness = 0.1f;
        if (facing > 0 && cast(scene, count, at, light, &reach) < 0)
            brightness += powf(facing / sphere.w, 1.5f);
    }
    out[y * SIDE + x] = brightness;
}

__global__ void rays_blocks_of_16(const float4 *scene, int count, float *out)
{
    shade(scene, count, out);
}

__global__ void rays_block_per_row(const float4 *scene, int count, float *out)
{
    shade(scene, count, out);
}

__global__ void rays_shared_scene(const float4 *scene, int count, float *out)
{
    __shared__ float4 near_scene[SPHERES];
    const int t = threadIdx.y * blockDim.x + threadIdx.x;
    if (t < count)
        near_scene[t] = scene[t];
    __syncthreads();
    shade(near_scene, count, out);
}

__global__ void rays_constant_scene(float *out)
{
    shade(constant_scene, SPHERES, out);
}

static float next_between(float low, float high)
{
    return low + (high - low) * next_below(4096) / 4096;
}

int main(void)
{
    float4 scene[SPHERES];
    for (int i = 0; i < SPHERES; i++)
        scene[i] = {next_between(0, 1), next_between(0, 1), next_between(1, 1.5f),
                    next_between(0.04f, 0.14f)};
    const float4 *d_scene = upload(scene, SPHERES);
    require(cudaMemcpyToSymbol(constant_scene, scene, sizeof scene));
    Output<float> out = output<float>(SIDE * SIDE, 1e-4);
    rays_blocks_of_16<<<dim3(SIDE / 4, SIDE / 4), dim3(4, 4)>>>(d_scene, SPHERES, out.d);
    AGREE(out);
    rays_block_per_row<<<dim3(1, SIDE), SIDE>>>(d_scene, SPHERES, out.d);
    AGREE(out);
    rays_shared_scene<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(d_scene, SPHERES, out.d);
    AGREE(out);
    rays_constant_scene<<<dim3(SIDE / 8, SIDE / 16), dim3(8, 16)>>>(out.d);
    AGREE(out);
    return finish();
}
