// Asynchronous copies, and the mbarriers and groups by which they are awaited. device/flights.h
// says when they land.
#ifndef EMU_ASYNC_H
#define EMU_ASYNC_H

#include "emu/device/flights.h"
#include "emu/isa/decoder.h"

// A shared address as wgmma and the tensor copies swizzle it, for lines of 16 (not at all), 32, 64
// or 128 bytes: the number of its 16-byte chunk is mixed with that of its 128 bytes.
static inline uint32_t emu_swizzled(uint32_t address, uint32_t line_bytes)
{
    return address ^ (address >> 3 & (line_bytes - 16));
}

// landing.c

// A flight on a block's memory that the step's instruction begins, in its lanes' present groups.
// One on a neighbour's is in none.
EmuFlight *emu_flight_new(EmuStep *step, EmuBlock *target, const EmuInstruction *instruction,
                          EmuFlightKind kind, EmuGroupKind group_kind);

// Publishes the access of a flight that has its pieces, and that it has begun.
void emu_flight_begin(EmuStep *step, EmuBlock *target, EmuFlight *flight);

// `immediate` is an EmuGroupKind. A wait's source is how many groups may stay in flight.
EmuPerform emu_op_commit_group, emu_op_wait_group;

// Lands what reports to the mbarrier at the first source, unless it has left the phase whose
// parity is the second.
EmuPerform emu_op_await_barrier;

// A load whose read stays open until its matrix group is awaited; and the start of the product.
EmuPerform emu_op_async_load, emu_op_matrix_begin;

EmuPerform emu_op_async_fence; // `immediate` is an EmuAsyncFence.

// copies.c and bulk_copies.c: the sources are the target and the source, and then as follows.

EmuPerform emu_op_copy_async; // How many bytes to read; `immediate` is how many to write.
EmuPerform emu_op_copy_bulk;  // The size, the mbarrier if the target is shared, and any ranks.

// The only source is an mbarrier. It will be told of `immediate` bytes or, if that is 0, that the
// thread's copies have arrived.
EmuPerform emu_op_copies_arrive;

// The sources are the shared address, the tensor map, none, and the rest as for a bulk copy.
// `immediate` coordinates are in the rows past the frame.
EmuPerform emu_op_copy_tensor;

// mbarrier.c: an mbarrier's 64 bits after an arrival of so many threads (`in[1]`) that first
// expects so many more bytes (`in[2]`). Either may be negative.

EmuLaneCompute emu_mbarrier_update;

EmuInstruction *emu_emit_mbarrier_update(EmuDecoder *decoder, EmuOperand address, EmuOrder order,
                                         EmuOperand arrivals, EmuOperand more_bytes);

static inline uint32_t emu_mbarrier_phase(uint64_t state)
{
    return state >> 63;
}

// decode_async.c: .commit_group or .wait_group.

void emu_decode_group(EmuDecoder *decoder, EmuGroupKind kind);

#endif
