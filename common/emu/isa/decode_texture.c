// Decodes tex.1d and tex.2d. The texel's size is known only from the handle, so there is a load for
// each size, of which a lane makes at most one.
#include "emu/isa/decoder.h"
#include "emu/isa/texture.h"

enum { CHANNELS = 4, LARGEST_TEXEL_BYTES = 16 };

typedef struct {
    EmuOperand address, bytes, weight, format;
    EmuOperand channels[CHANNELS];
} Texel;

static Texel locate(EmuDecoder *decoder, const EmuOperand *sources, uint32_t corner)
{
    const Texel texel = {
        emu_temporary(decoder, EMU_BANK_WIDE), emu_temporary(decoder, EMU_BANK_WORD),
        emu_temporary(decoder, EMU_BANK_WORD), .format = emu_temporary(decoder, EMU_BANK_WORD)};
    EmuInstruction *instruction = emu_emit(decoder, EMU_OP_PERFORM);
    instruction->perform = emu_op_locate_texel;
    instruction->immediate = corner;
    memcpy(instruction->sources, sources, 3 * sizeof *sources);
    instruction->targets[0] = texel.address;
    instruction->targets[1] = texel.bytes;
    instruction->targets[2] = texel.weight;
    instruction->targets[3] = texel.format;
    return texel;
}

// Words that are not loaded stay 0, which is the border's colour.
static void load_words(EmuDecoder *decoder, Texel texel, EmuOperand *words)
{
    for (int i = 0; i < CHANNELS; i++)
        words[i] = emu_compute(decoder, emu_op_copy.u32, EMU_BANK_WORD, emu_word(decoder, 0),
                               EMU_NO_OPERAND, EMU_NO_OPERAND);
    for (uint32_t bytes = 1; bytes <= LARGEST_TEXEL_BYTES; bytes *= 2) {
        const EmuOperand fits = emu_compute(decoder, emu_op_equal.u32, EMU_BANK_PREDICATE,
                                            texel.bytes, emu_word(decoder, bytes), EMU_NO_OPERAND);
        EmuInstruction *load = emu_emit(decoder, EMU_OP_PERFORM);
        load->perform = emu_op_load;
        load->guard = fits;
        load->type = (PtxType){PTX_UNSIGNED, bytes < 4 ? 8 * bytes : 32};
        load->elements = (bytes + 3) / 4;
        load->scope = EMU_SCOPE_DEVICE;
        load->sources[0] = texel.address;
        memcpy(load->targets, words, load->elements * sizeof *words);
    }
}

static void read_channels(EmuDecoder *decoder, Texel *texel)
{
    EmuOperand words[CHANNELS];
    load_words(decoder, *texel, words);
    for (int i = 0; i < CHANNELS; i++) {
        texel->channels[i] = emu_by_lane(decoder, emu_lane_texel_channel, EMU_BANK_WORD,
                                         texel->format, words[0], words[i / 2]);
        emu_last(decoder)->sources[3] = words[i];
        emu_last(decoder)->immediate = i;
    }
}

static EmuOperand filtered(EmuDecoder *decoder, const Texel *texels, uint32_t count, int channel)
{
    EmuOperand step = emu_word(decoder, 0), sum = emu_constant(decoder, EMU_BANK_WIDE, 0);
    for (const Texel *texel = texels; texel < texels + count; texel++) {
        step = emu_by_lane(decoder, emu_lane_texel_step, EMU_BANK_WORD, step,
                           texel->channels[channel], texel->weight);
        emu_last(decoder)->sources[3] = texel->format;
    }
    for (const Texel *texel = texels; texel < texels + count; texel++) {
        sum = emu_by_lane(decoder, emu_lane_texel_blend, EMU_BANK_WIDE, sum,
                          texel->channels[channel], texel->weight);
        emu_last(decoder)->sources[3] = step;
    }
    return emu_by_lane(decoder, emu_lane_texel_result, EMU_BANK_WORD, sum, texels->format,
                       texels->channels[channel]);
}

// tex.2d.v4.f32.f32 {r, g, b, a}, [handle, {x, y}]
static void decode_tex(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    const uint32_t axes = 1 + emu_take_one(decoder, "1d 2d");
    const PtxOperand results = emu_operand(decoder, 0), place = emu_operand(decoder, 1);
    if (!axes || !emu_take(decoder, "v4") || decoder->type.bits != 32 ||
        decoder->ptx->operand_count != 2 || decoder->ptx->guard.kind != PTX_ABSENT ||
        results.kind != PTX_LIST || results.index != CHANNELS || place.kind != PTX_LIST ||
        place.index != 2 || place.items[1].kind != PTX_LIST || place.items[1].index < axes) {
        decoder->failed = true;
        return;
    }
    EmuOperand sources[3] = {emu_value(decoder, place.items[0], EMU_U64)};
    for (uint32_t axis = 0; axis < axes; axis++)
        sources[1 + axis] = emu_value(decoder, place.items[1].items[axis], decoder->source_type);
    const bool may_interpolate =
        decoder->type.kind == PTX_FLOAT && decoder->source_type.kind == PTX_FLOAT;
    const uint32_t count = may_interpolate ? 1u << axes : 1;
    Texel texels[4];
    for (uint32_t corner = 0; corner < count; corner++) {
        texels[corner] = locate(decoder, sources, corner);
        read_channels(decoder, &texels[corner]);
    }
    for (int i = 0; i < CHANNELS; i++)
        emu_assign(decoder, emu_target(decoder, results.items[i]),
                   may_interpolate ? filtered(decoder, texels, count, i) : texels->channels[i]);
}

const EmuOpcode emu_texture_opcodes[] = {{"tex", .decode = decode_tex}, {0}};
