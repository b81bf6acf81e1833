// Fetches from textures at seeded random places, with every kind of addressing and filtering.
#include <cuda_fp16.h>
#include <string.h>

#include "conformance.cuh"

enum { WIDTH = 13, HEIGHT = 6, FETCHES = 1024 };

// From `low` up to `high`. Every fourth lies on a multiple of 1/512, where weights change.
static __device__ float coordinate(unsigned seed, float low, float high)
{
    const unsigned steps = scrambled(seed) % (unsigned)((high - low) * 65536);
    return low + (seed / 2 % 4 ? steps : steps & ~127u) / 65536.0f;
}

__global__ void fetch(cudaTextureObject_t texture, int axes, bool is_normalized, unsigned *out)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float x = coordinate(2 * i, is_normalized ? -1.5f : -2, is_normalized ? 2.5f : WIDTH + 2);
    const float y =
        coordinate(2 * i + 1, is_normalized ? -1.5f : -2, is_normalized ? 2.5f : HEIGHT + 2);
    out[i] = __float_as_uint(axes == 1 ? tex1D<float>(texture, x) : tex2D<float>(texture, x, y));
}

template <class Texel>
static void sample(const char *name, const Texel *texels, cudaChannelFormatDesc format, int axes,
                   cudaTextureDesc how)
{
    const size_t row = WIDTH * sizeof *texels;
    cudaResourceDesc where = {};
    cudaTextureObject_t texture;
    MUST(cudaMallocArray(&where.res.array.array, &format, WIDTH, axes == 1 ? 0 : HEIGHT));
    MUST(cudaMemcpy2DToArray(where.res.array.array, 0, 0, texels, row, row, axes == 1 ? 1 : HEIGHT,
                             cudaMemcpyHostToDevice));
    MUST(cudaCreateTextureObject(&texture, &where, &how, NULL));
    DeviceArray<unsigned> out(FETCHES);
    fetch<<<FETCHES / 256, 256>>>(texture, axes, how.normalizedCoords, out.data);
    char title[80];
    snprintf(title, sizeof title, "%s, %d-D, filter %d, mode %d, normalized %d", name, axes,
             how.filterMode, how.addressMode[0], how.normalizedCoords);
    out.print(title);
    MUST(cudaDestroyTextureObject(texture));
    MUST(cudaFreeArray(where.res.array.array));
}

static cudaTextureDesc described(int filter, int mode, bool is_normalized, bool as_fraction = false)
{
    cudaTextureDesc how = {{(cudaTextureAddressMode)mode, (cudaTextureAddressMode)mode}};
    how.filterMode = (cudaTextureFilterMode)filter;
    how.readMode = as_fraction ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    how.normalizedCoords = is_normalized;
    return how;
}

int main(int argc, char **)
{
    verbose = argc > 1;
    float wholes[WIDTH * HEIGHT], floats[WIDTH * HEIGHT];
    __half halves[WIDTH * HEIGHT];
    unsigned char bytes[WIDTH * HEIGHT];
    unsigned short shorts[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        shorts[i] = scrambled(i + 5000);
        wholes[i] = bytes[i] = scrambled(i + 6000);
        floats[i] =
            ((int)(scrambled(i + 7000) % (1 << 24)) - (1 << 23)) / (float)(1 << (14 + i % 9));
        halves[i] = __float2half(floats[i]);
    }
    const cudaChannelFormatDesc of_floats = cudaCreateChannelDesc<float>();
    for (int axes = 1; axes <= 2; axes++) {
        for (int filter = cudaFilterModePoint; filter <= cudaFilterModeLinear; filter++) {
            for (int mode = 0; mode < 8; mode++)
                sample("whole numbers", wholes, of_floats, axes,
                       described(filter, mode % 4, mode / 4));
            const cudaTextureDesc plain = described(filter, cudaAddressModeClamp, false);
            const cudaTextureDesc scaled = described(filter, cudaAddressModeClamp, false, true);
            sample("floats", floats, of_floats, axes, plain);
            sample("halves", halves, cudaCreateChannelDescHalf(), axes, plain);
            sample("bytes", bytes, cudaCreateChannelDesc<unsigned char>(), axes, scaled);
            sample("signed bytes", bytes, cudaCreateChannelDesc<signed char>(), axes, scaled);
            sample("shorts", shorts, cudaCreateChannelDesc<unsigned short>(), axes, scaled);
            sample("signed shorts", shorts, cudaCreateChannelDesc<short>(), axes, scaled);
        }
    }
}
