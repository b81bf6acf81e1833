// The parts of a texture fetch. decode_texture.c puts ordinary loads between them, so every check
// sees a fetch as it does any other read of global memory.
#ifndef EMU_ISA_TEXTURE_H
#define EMU_ISA_TEXTURE_H

#include "emu/isa/ops.h"

// From a handle and one or two coordinates of `source_type`, finds one of the texels around that
// point: bit n of `immediate` picks the further one along axis n. The results are its address, its
// bytes (0 if it is not to be read), its weight in 256ths and its EmuTexelFormat.
EmuPerform emu_op_locate_texel;

// Channel number `immediate`, from the format and from words 0, `immediate` / 2 and `immediate`
// of the texel, in one of which it lies. For the filter, a fraction stays a whole number.
EmuLaneCompute emu_lane_texel_channel;

// The filter, as an H100's was measured to work. It cuts each texel to a step that the largest of
// them sets, adds them up exactly, and rounds to the texels' precision. The first two take their
// result so far, a channel and its weight; then the one takes the format, and the other the step.
// The last takes the sum, the format, and the first channel, whose bits pass if it is not filtered.
EmuLaneCompute emu_lane_texel_step, emu_lane_texel_blend, emu_lane_texel_result;

#endif
