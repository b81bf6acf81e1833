// Addressing and filtering, as "Texture Fetching" in the CUDA programming guide gives them, and
// with an H100's roundings.
#include <math.h>

#include "emu/device/diagnostic.h"
#include "emu/isa/texture.h"

// Weights have 8 bits of fraction.
enum { WEIGHT_STEPS = 256 };

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// -1 for the border.
static int64_t addressed(int64_t index, int64_t size, EmuAddressMode mode)
{
    if (mode == EMU_CLAMP)
        return index < 0 ? 0 : index < size ? index : size - 1;
    if (mode == EMU_BORDER)
        return index >= 0 && index < size ? index : -1;
    const int64_t period = mode == EMU_WRAP ? size : 2 * size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

typedef struct {
    int64_t index;
    uint32_t share; // Of the further texel along this axis, in WEIGHT_STEPS.
} Tap;

static Tap tap_along(const EmuTexture *texture, int axis, bool is_whole, uint32_t coordinate,
                     bool further)
{
    const double far = 0x1p40;
    Tap tap = {(int32_t)coordinate, 0};
    if (!is_whole) {
        double x = float_of(coordinate);
        x *= texture->normalized_coordinates ? texture->size[axis] : 1;
        x = isnan(x) ? 0 : fmin(fmax(x, -far), far);
        if (texture->interpolates) {
            x = floor((x - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
            tap.share = (uint32_t)((x - floor(x)) * WEIGHT_STEPS);
        }
        tap.index = (int64_t)floor(x);
    }
    tap.index = addressed(tap.index + further, texture->size[axis], texture->modes[axis]);
    return tap;
}

// Only the far corner's weight is rounded, so that the four add up to 1.
static uint32_t weight_of(const Tap *taps, uint32_t corner)
{
    const uint32_t x = taps[0].share, y = taps[1].share;
    const uint32_t both = (x * y + WEIGHT_STEPS / 2) / WEIGHT_STEPS;
    return (uint32_t[]){WEIGHT_STEPS - x - y + both, x - both, y - both, both}[corner];
}

static const EmuTexture *texture_for(const EmuStep *step, const EmuInstruction *instruction,
                                     uint32_t lane)
{
    const uint64_t index = emu_read(step, instruction->sources[0], lane) - 1;
    const EmuTexture *texture =
        index < step->device->textures.count ? &step->device->textures.items[index] : NULL;
    const EmuSite site = emu_site_of(step, instruction);
    if (!texture)
        emu_stop(step, site, 1u << lane,
                 (EmuDiagnostic){EMU_API_MISUSE,
                                 .fix = "Pass the handle that cudaCreateTextureObject gives, and "
                                        "check that the call succeeded."},
                 "fetches from a texture object that was never created");
    if (texture->destroyed)
        emu_stop(step, site, 1u << lane,
                 (EmuDiagnostic){EMU_USE_AFTER_FREE,
                                 .fix = "Destroy a texture object only after its last use.",
                                 .other = emu_host_site_place(texture->destroyed_at),
                                 .other_message = "it was destroyed here"},
                 "fetches from a texture object that has been destroyed");
    return texture;
}

void emu_op_locate_texel(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const bool is_whole = instruction->source_type.kind != PTX_FLOAT;
    EMU_EACH_BIT(lane, lanes)
    {
        const EmuTexture *texture = texture_for(step, instruction, lane);
        Tap taps[2] = {{0}, {0}};
        for (int axis = 0; axis < 2 && instruction->sources[1 + axis].bank; axis++)
            taps[axis] = tap_along(texture, axis, is_whole,
                                   emu_read(step, instruction->sources[1 + axis], lane),
                                   instruction->immediate >> axis & 1);
        EmuTexelFormat form = texture->format;
        form.is_filtered = texture->interpolates && !is_whole && ptx_is_float(instruction->type);
        // A card takes tex1D for a fetch at y = 0, which lies halfway to any border above the row.
        const bool meets_border =
            form.is_filtered && !instruction->sources[2].bank && texture->modes[1] == EMU_BORDER;
        taps[1].share = meets_border ? WEIGHT_STEPS / 2 : taps[1].share;
        const uint32_t weight = weight_of(taps, instruction->immediate | meets_border << 1);
        const uint32_t bytes = emu_texel_bytes(texture->format);
        uint32_t format;
        memcpy(&format, &form, sizeof format);
        const uint64_t results[] = {
            texture->address + taps[1].index * texture->pitch + taps[0].index * bytes,
            weight > 0 && taps[0].index >= 0 && taps[1].index >= 0 ? bytes : 0,
            weight,
            format,
        };
        for (size_t i = 0; i < EMU_COUNT_OF(results); i++)
            emu_lane_set(emu_row(step, instruction->targets[i]), instruction->targets[i].width,
                         lane, results[i]);
    }
}

static EmuTexelFormat format_of(uint32_t bits)
{
    EmuTexelFormat format;
    memcpy(&format, &bits, sizeof format);
    return format;
}

uint64_t emu_lane_texel_channel(const EmuInstruction *instruction, const uint64_t *in)
{
    const EmuTexelFormat format = format_of(in[0]);
    const uint32_t channel = instruction->immediate, bits = format.channel_bits;
    // Lanes that take no part may hold any format.
    if (channel >= format.channels || (bits != 8 && bits != 16 && bits != 32))
        return 0;
    if (bits == 32)
        return in[3];
    const uint64_t raw = emu_low_bits(in[bits / 8] >> channel * bits % 32, bits);
    if (format.kind == EMU_TEXEL_FLOAT)
        return emu_lane_convert(
            &(EmuInstruction){.type = {PTX_FLOAT, 32}, .source_type = {PTX_FLOAT, 16}}, &raw);
    const bool is_signed = format.kind == EMU_TEXEL_SIGNED;
    const int32_t value = is_signed ? (int32_t)emu_sign_extend(raw, bits) : (int32_t)raw;
    if (!format.as_fraction)
        return (uint32_t)value;
    if (format.is_filtered)
        return bits_of((float)value);
    return bits_of(fmaxf((float)value / (float)((1 << (bits - is_signed)) - 1), -1));
}

static int precision_of(EmuTexelFormat format)
{
    enum { HALF_BITS = 11, SINGLE_BITS = 24 };
    return format.kind == EMU_TEXEL_FLOAT && format.channel_bits == 16 ? HALF_BITS : SINGLE_BITS;
}

// A step is a power of two, given as its exponent plus this; 0 is finer than any float.
enum { STEP_BIAS = 256 };

uint64_t emu_lane_texel_step(const EmuInstruction *instruction EMU_UNUSED, const uint64_t *in)
{
    enum { GUARD_BITS = 4 };
    const float texel = float_of(in[1]);
    if (!in[2] || texel == 0 || !isfinite(texel))
        return in[0];
    const uint32_t step =
        ilogbf(texel) + 1 - precision_of(format_of(in[3])) - GUARD_BITS + STEP_BIAS;
    return step > in[0] ? step : in[0];
}

uint64_t emu_lane_texel_blend(const EmuInstruction *instruction EMU_UNUSED, const uint64_t *in)
{
    const int exponent = (uint16_t)in[3] - STEP_BIAS;
    double sum;
    memcpy(&sum, &in[0], sizeof sum);
    if (in[2])
        sum += ldexp(trunc(ldexp(float_of(in[1]), -exponent)), exponent) * (double)in[2] /
               WEIGHT_STEPS;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

// Multiplies a sum in 256ths by about 32767 / 127 / 256, which is 1 + 2^-7 + 2^-15, in the way that
// fits every fetch that was recorded.
static int32_t widened_signed_bytes(int32_t sum)
{
    return sum + (((sum & ~15) + (sum >> 8 & ~15) + 64) >> 7);
}

// Fractions are filtered in 16 bits, whatever their own size.
static float fraction_of(double sum, EmuTexelFormat format)
{
    const bool is_short = format.channel_bits == 16;
    if (format.kind == EMU_TEXEL_UNSIGNED)
        return (float)(floor(sum * (is_short ? 1 : UINT16_MAX / UINT8_MAX) + 0.5) / UINT16_MAX);
    const double whole =
        is_short ? floor(sum + 0.5) : widened_signed_bytes((int32_t)(sum * WEIGHT_STEPS));
    return (float)fmax(whole / INT16_MAX, -1);
}

uint64_t emu_lane_texel_result(const EmuInstruction *instruction EMU_UNUSED, const uint64_t *in)
{
    const EmuTexelFormat format = format_of(in[1]);
    double sum;
    memcpy(&sum, &in[0], sizeof sum);
    if (!format.is_filtered)
        return in[2];
    if (format.kind != EMU_TEXEL_FLOAT)
        return bits_of(fraction_of(sum, format));
    int exponent;
    const double digits = round(ldexp(frexp(sum, &exponent), precision_of(format)));
    return bits_of((float)ldexp(digits, exponent - precision_of(format)));
}
