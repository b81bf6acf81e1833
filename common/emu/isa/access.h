// What every form of load, store and atomic does between finding its offsets and moving its bytes:
// works out the access pattern, tells the observers, and counts the traffic.
#ifndef EMU_ACCESS_H
#define EMU_ACCESS_H

#include "emu/device/region.h"
#include "emu/isa/ops.h"

#define EMU_INLINE static inline __attribute__((always_inline))

// Whether the `lanes` of each run of `span` agree on their offset less their lane times `stride`.
EMU_INLINE bool emu_has_stride(const uint32_t *offsets, uint32_t lanes, uint32_t span,
                               uint32_t stride)
{
    uint32_t strays = 0;
    for (uint32_t start = 0; start < EMU_WARP_SIZE; start += span) {
        const uint32_t first = start + __builtin_ctz(lanes >> start | 1u << (span - 1));
        uint32_t expected = offsets[first] - (first - start) * stride;
        _Pragma("GCC unroll 1") for (uint32_t i = 0; i < span; i++, expected += stride) strays |=
            emu_lane_bits[start + i] & -(uint32_t)(offsets[start + i] != expected);
    }
    return !(strays & lanes);
}

// Sets `span` and `stride` from the offsets.
EMU_INLINE void emu_find_pattern(EmuAccess *access)
{
    enum { MAX_STRIDE = 1 << 26 }; // So that 31 strides do not overflow.
    const uint32_t *offsets = access->offsets, lanes = access->group.lanes;
    const uint32_t rest = lanes & (lanes - 1);
    if (!rest) {
        access->span = EMU_WARP_SIZE;
        access->stride = access->bytes;
        return;
    }
    const int first = __builtin_ctz(lanes), gap = __builtin_ctz(rest) - first;
    const int32_t step = (int32_t)(offsets[first + gap] - offsets[first]);
    const int32_t stride = access->stride = gap == 1 ? step : step / gap;
    access->span = (uint32_t)stride + MAX_STRIDE > 2 * MAX_STRIDE ? 0
                   : emu_has_stride(offsets, lanes, 32, stride)   ? 32
                   : emu_has_stride(offsets, lanes, 16, stride)   ? 16
                   : emu_has_stride(offsets, lanes, 8, stride)    ? 8
                                                                  : 0;
}

static inline bool emu_adds_integers(const EmuInstruction *instruction)
{
    return instruction->lane_compute == emu_atomic_add && instruction->type.kind <= PTX_SIGNED;
}

// Fills in all that follows from the instruction and the step alone.
EMU_INLINE void emu_access_begin(EmuAccess *access, const EmuStep *step,
                                 const EmuInstruction *instruction, EmuAccessKind kind)
{
    access->group = emu_group(step, instruction, 0);
    access->kind = kind;
    access->order = instruction->order;
    access->scope = instruction->scope;
    access->element_bytes = instruction->type.bits / 8;
    access->bytes = instruction->elements * access->element_bytes;
    access->compares = kind == EMU_ATOMIC && instruction->lane_compute == emu_atomic_cas;
    access->updates = instruction->updates;
    access->role = EMU_ORDINARY;
    access->may_be_data = instruction->may_be_data;
    access->continued = false;
    // CUDA gives a warp's atomics on one word no order. Under an odd seed, an integer atomicAdd
    // hands out its slots from the last lane back, so that code which counts on one goes wrong.
    access->backwards = kind == EMU_ATOMIC && step->device->options.schedule_seed % 2 &&
                        emu_adds_integers(instruction);
    access->step = step;
    access->instruction = instruction;
    for (uint32_t i = 0; kind == EMU_STORE && i < instruction->elements; i++)
        access->values[i] = emu_row(step, instruction->sources[1 + i]);
}

EMU_INLINE uint64_t emu_read_element(const uint8_t *from, uint32_t bytes, bool is_signed)
{
    uint64_t value = 0;
    memcpy(&value, from, bytes);
    return is_signed ? (uint64_t)emu_sign_extend(value, 8 * bytes) : value;
}

// Stores one element of each lane, and returns whether any byte changed.
EMU_INLINE bool emu_scatter(uint8_t *memory, const uint32_t *offsets, const uint8_t *row,
                            uint32_t lanes, uint32_t bytes)
{
    uint64_t changes = 0;
    EMU_EACH_BIT(lane, lanes)
    {
        uint8_t *to = memory + offsets[lane];
        const uint8_t *from = row + lane * (bytes == 8 ? 8 : 4);
        changes |= emu_read_element(to, bytes, false) ^ emu_read_element(from, bytes, false);
        memcpy(to, from, bytes);
    }
    return changes != 0;
}

// For an access to global memory.
EMU_INLINE void emu_count_traffic(EmuCounts *counts, const EmuAllocation *allocation,
                                  EmuAccessKind kind, uint64_t bytes)
{
    if (kind != EMU_STORE)
        counts->kernel_bytes_read += bytes;
    if (kind != EMU_LOAD)
        counts->kernel_bytes_written += bytes;
    if (!emu_allocation_on_host(allocation))
        return;
    if (kind != EMU_STORE)
        counts->bytes_to_device += bytes;
    if (kind != EMU_LOAD)
        counts->bytes_to_host += bytes;
}

#endif
