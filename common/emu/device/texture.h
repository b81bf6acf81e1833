// Texture objects: how a kernel's fetch finds its texels in global memory.
#ifndef EMU_TEXTURE_H
#define EMU_TEXTURE_H

#include <stdbool.h>

#include "emu/base/host_site.h"

typedef enum { EMU_WRAP, EMU_CLAMP, EMU_MIRROR_EDGE, EMU_BORDER } EmuAddressMode;
typedef enum { EMU_TEXEL_SIGNED, EMU_TEXEL_UNSIGNED, EMU_TEXEL_FLOAT } EmuTexelKind;

// It fits in a register.
typedef struct {
    uint8_t kind;         // EmuTexelKind
    uint8_t channels;     // 1, 2 or 4.
    uint8_t channel_bits; // 8, 16 or 32.
    bool as_fraction : 1; // A whole number is read as a float between -1 or 0, and 1.
    bool is_filtered : 1; // Set for a fetch that interpolates.
} EmuTexelFormat;

static inline uint32_t emu_texel_bytes(EmuTexelFormat format)
{
    return format.channels * format.channel_bits / 8;
}

// A texture's handle is its index in the device's `textures` + 1.
typedef struct {
    uint64_t address;
    size_t pitch;
    uint32_t size[2]; // In texels.
    EmuAddressMode modes[2];
    EmuTexelFormat format;
    bool normalized_coordinates, interpolates;
    bool destroyed;
    EmuHostSite *destroyed_at;
} EmuTexture;

#endif
