// The narrow formats of floating point, to and from singles, in code that vectorises.
#ifndef EMU_FORMATS_H
#define EMU_FORMATS_H

#include <stdint.h>
#include <string.h>

static inline float emu_single_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Multiplying moves the exponent's bias, and so makes the subnormal halves right too.
static inline float emu_half_to_single(uint32_t half)
{
    const uint32_t size = (half & 0x7FFF) << 13;
    const float scaled = emu_single_of(size) * 0x1p112f;
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    // With no branch, so that loops of it use vectors. Scaling keeps a NaN's fraction.
    return emu_single_of(bits | (size >= 0x0F800000 ? 0x7F800000 : 0) | (half & 0x8000) << 16);
}

// These round to nearest. Adding a half makes the processor round a subnormal result.
static inline uint32_t emu_single_to_half(uint32_t single)
{
    const uint32_t size = single & INT32_MAX, sign = single >> 16 & 0x8000;
    const float shifted = emu_single_of(size) + 0.5f;
    uint32_t subnormal;
    memcpy(&subnormal, &shifted, sizeof subnormal);
    const uint32_t normal = (size - (112u << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    const uint32_t finite = size < 113u << 23 ? subnormal - (126u << 23) : normal;
    return size > 0x7F800000 ? 0x7FFF : sign | (finite < 0x7C00 ? finite : 0x7C00);
}

static inline uint32_t emu_single_to_bfloat(uint32_t single)
{
    return (single & INT32_MAX) > 0x7F800000 ? 0x7FFF
                                             : (single + 0x7FFF + (single >> 16 & 1)) >> 16;
}

#endif
