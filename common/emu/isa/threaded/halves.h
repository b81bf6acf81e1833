// Accesses in which each half of the warp is a broadcast or is coalesced, and so moves as vectors.
#ifndef EMU_THREADED_HALVES_H
#define EMU_THREADED_HALVES_H

#include "emu/isa/threaded/attempt.h"

enum { HALF = EMU_WARP_SIZE / 2, HALF_PARTS = PARTS / 2 };

// Whether within each half of the warp, each lane's address is `stride` past the one before.
EMU_INLINE bool halves_have_stride(const Attempt *attempt, uint32_t stride)
{
    if (!attempt->is_wide) {
        const uint32_t *bases = (const uint32_t *)attempt->bases;
        U32 gaps = {0};
        EACH_PART(i)
        gaps |= (((const U32 *)bases)[i] - lane_numbers(i % HALF_PARTS) * stride) ^
                splat(bases[i / HALF_PARTS * HALF]);
        return !any_set(gaps);
    }
    const uint64_t *bases = (const uint64_t *)attempt->bases;
    U64 gaps = {0}, steps;
    _Pragma("GCC unroll 16") for (int i = 0; i < 2 * PARTS; i++)
    {
        _Pragma("GCC unroll 8") for (int j = 0; j < PART_LANES / 2; j++) steps[j] =
            (uint64_t)(i % PARTS * PART_LANES / 2 + j) * stride;
        gaps |= (((const U64 *)bases)[i] - steps) ^ ((U64){0} + bases[i / PARTS * HALF]);
    }
    return !any_set(gaps);
}

// Where each half of the warp starts. The lanes that take no part are taken to follow the pattern
// too, as they mostly do, having computed the same addresses as the rest.
typedef struct {
    uint32_t offsets[2];
    uint32_t stride;
} Halves;

// The bytes that half a warp spans.
EMU_INLINE uint32_t extent_of(uint32_t bytes, uint32_t stride)
{
    return bytes + (HALF - 1) * stride;
}

// The dynamic variable, whose size the op does not know, ends where the block's memory does.
EMU_INLINE bool locate_in_window(Attempt *attempt, uint32_t bytes, Halves *halves)
{
    const EmuOp *op = attempt->op;
    const EmuBlock *block = attempt->step->block;
    const uint32_t first = ((const uint32_t *)attempt->bases)[0] + op->window.shift;
    const uint32_t second = ((const uint32_t *)attempt->bases)[HALF] + op->window.shift;
    const uint32_t higher = first > second ? first : second;
    halves->offsets[0] = first + op->window.start;
    halves->offsets[1] = second + op->window.start;
    attempt->region = (EmuRegion){.space = PTX_SHARED, .memory = block->shared};
    return higher <= op->window.last && !((first | second) & (bytes - 1)) &&
           higher + op->window.start + extent_of(bytes, halves->stride) <=
               block->resident.shared_bytes;
}

// A store of some lanes writes the others' words back, which the host must never see happen.
EMU_INLINE bool locate_anywhere(Attempt *attempt, uint32_t lanes, uint32_t bytes, Halves *halves)
{
    const uint64_t first = address_in(attempt, 0), second = address_in(attempt, HALF);
    const uint32_t extent = extent_of(bytes, halves->stride);
    if ((first | second) & (bytes - 1) || !find_region(attempt, first) ||
        !emu_region_holds(&attempt->region, first, extent) ||
        !emu_region_holds(&attempt->region, second, extent))
        return false;
    halves->offsets[0] = first - attempt->region.address + attempt->region.start;
    halves->offsets[1] = second - attempt->region.address + attempt->region.start;
    return lanes == EMU_ALL_LANES || first >= EMU_FIRST_DEVICE_ADDRESS;
}

EMU_INLINE bool locate_halves(Attempt *attempt, uint32_t lanes, uint32_t bytes, Halves *halves)
{
    return halves_have_stride(attempt, halves->stride) &&
           (attempt->is_wide ? locate_anywhere(attempt, lanes, bytes, halves)
                             : locate_in_window(attempt, bytes, halves));
}

EMU_INLINE void publish_halves(const Attempt *attempt, uint32_t lanes, Halves halves,
                               uint32_t elements, EmuObserverSet audience)
{
    _Alignas(EMU_VECTOR_BYTES) uint32_t offsets[EMU_WARP_SIZE];
    EACH_PART(i)
    ((U32 *)offsets)[i] =
        lane_numbers(i % HALF_PARTS) * halves.stride + halves.offsets[i / HALF_PARTS];
    EmuAccess access;
    describe(attempt, lanes, elements, offsets, &access);
    access.span =
        halves.offsets[1] == halves.offsets[0] + HALF * halves.stride ? EMU_WARP_SIZE : HALF;
    access.stride = (int32_t)halves.stride;
    EMU_PUBLISH_TO(attempt->step->device, audience, access, &access);
}

EMU_INLINE Words load_halves(const Attempt *attempt, uint32_t lanes, Halves halves,
                             uint32_t element)
{
    Words result;
    EACH_PART(i)
    {
        const uint8_t *from = attempt->region.memory + halves.offsets[i / HALF_PARTS];
        if (halves.stride)
            result.part[i] = ((const Unaligned *)from)[i % HALF_PARTS];
        else
            result.part[i] = splat(emu_read_element(from + element * WORD, WORD, false));
    }
    uint8_t *row = attempt->words + attempt->op->rows[element];
    if (lanes != EMU_ALL_LANES)
        return blend_words(row, result, lanes);
    store_words(row, result);
    return result;
}

EMU_INLINE void store_halves(const Attempt *attempt, uint32_t lanes, Halves halves)
{
    const Words values = load_words(attempt->words + attempt->op->rows[0]);
    U32 changes = {0};
    EACH_PART(i)
    {
        Unaligned *to = (Unaligned *)(attempt->region.memory + halves.offsets[i / HALF_PARTS]);
        const U32 old = to[i % HALF_PARTS];
        const U32 value = lanes == EMU_ALL_LANES ? values.part[i]
                                                 : choose(lane_mask(lanes, i), values.part[i], old);
        changes |= old ^ value;
        to[i % HALF_PARTS] = value;
    }
    attempt->step->device->epoch += any_set(changes);
}

EMU_INLINE Words move_halves(const Attempt *attempt, uint32_t lanes, Halves halves,
                             uint32_t elements)
{
    count(attempt, __builtin_popcount(lanes) * WORD * elements);
    if (attempt->kind == EMU_STORE) {
        if (lanes == EMU_ALL_LANES)
            store_halves(attempt, EMU_ALL_LANES, halves);
        else
            store_halves(attempt, lanes, halves);
        return NOTHING;
    }
    _Pragma("GCC unroll 4") for (uint32_t element = elements - 1; element > 0; element--)
        load_halves(attempt, lanes, halves, element);
    return load_halves(attempt, lanes, halves, 0);
}

#endif
