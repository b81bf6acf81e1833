// Asynchronous copies, piece by piece, and cp.async. The far side of a copy is read or written at
// once; it is shared memory's side that is in flight.
#include "emu/device/diagnostic.h"
#include "emu/isa/pieces.h"

// Finds where bytes that start on `alignment` lie. If they may not be used so, it publishes that.
static bool locate(const EmuPiece *piece, EmuAccessKind kind, PtxSpace space, uint64_t address,
                   uint32_t bytes, uint32_t alignment, EmuRegion *region)
{
    *region = emu_region_of(piece->step, address);
    const bool is_aligned = address % alignment == 0;
    if (is_aligned && emu_region_holds(region, address, bytes) && region->space == space)
        return true;
    EmuBadAccess bad = {piece->step,
                        piece->instruction,
                        region,
                        kind,
                        address,
                        piece->lane,
                        is_aligned ? bytes : alignment,
                        false};
    EMU_PUBLISH(piece->step->device, bad_access, &bad);
    return false;
}

void emu_batch_flush(EmuBatch *batch)
{
    EmuAccess *access = &batch->access;
    if (!access->group.lanes)
        return;
    emu_find_pattern(access);
    EMU_PUBLISH(access->step->device, access, access);
    if (access->allocation)
        emu_count_traffic(&access->step->device->counts, access->allocation, access->kind,
                          (uint64_t)__builtin_popcount(access->group.lanes) * access->bytes);
    access->group.lanes = 0;
}

static void add_to_batch(EmuBatch *batch, const EmuPiece *piece, EmuAccessKind kind,
                         const EmuRegion *region, uint32_t offset, uint32_t bytes,
                         const uint8_t *stored)
{
    EmuAccess *access = &batch->access;
    const uint32_t lanes = access->group.lanes;
    if (!lanes || lanes >> piece->lane & 1 || access->allocation != region->allocation ||
        access->bytes != bytes) {
        emu_batch_flush(batch);
        *access = (EmuAccess){
            .group = emu_group(piece->step, piece->instruction, 0),
            .kind = kind,
            .scope = EMU_SCOPE_DEVICE,
            .role = EMU_ASYNC_BEGIN,
            .bytes = bytes,
            .element_bytes = bytes < 4 ? bytes : 4,
            .offsets = batch->offsets,
            .allocation = region->allocation,
            .neighbour = region->neighbour,
            .memory = region->memory,
            .values = {batch->words[0], batch->words[1], batch->words[2], batch->words[3]},
            .step = piece->step,
            .instruction = piece->instruction,
        };
    }
    access->group.lanes |= 1u << piece->lane;
    batch->offsets[piece->lane] = offset;
    for (uint32_t i = 0; stored && 4 * i < bytes; i++)
        memcpy(&batch->words[i][piece->lane], stored + 4 * i, access->element_bytes);
}

// Moves the bytes that the far side has between it and `chunk`. Returns where they are, and
// how many were moved.
static EmuBytesAt touch_far(EmuBatch *batch, const EmuPiece *piece, EmuAccessKind kind,
                            uint8_t *chunk, uint32_t *moved)
{
    const uint32_t bytes = piece->end - piece->first;
    const uint64_t address = piece->far + piece->first;
    EmuRegion region;
    if (!bytes || !locate(piece, kind, piece->far_is_shared ? PTX_SHARED : PTX_GLOBAL, address,
                          bytes, piece->first ? 1 : piece->bytes, &region))
        return (EmuBytesAt){0};
    const uint32_t offset = emu_region_offset(&region, address, 0);
    const uint32_t unit = bytes == piece->bytes ? bytes : 1;
    for (uint32_t at = 0; at < bytes && !piece->is_repeat; at += unit)
        add_to_batch(batch, piece, kind, &region, offset + at, unit,
                     kind == EMU_STORE ? chunk + piece->first + at : NULL);
    if (kind == EMU_STORE) {
        emu_batch_flush(batch);
        memcpy(region.memory + offset, chunk + piece->first, bytes);
        piece->step->device->epoch++;
    } else {
        memcpy(chunk + piece->first, region.memory + offset, bytes);
    }
    *moved = bytes;
    return (EmuBytesAt){region.allocation, offset, region.neighbour};
}

void emu_copy_piece(EmuBatch *batch, EmuFlight *flight, uint32_t number, const EmuPiece *piece)
{
    const EmuStep *step = piece->step;
    const bool loads = flight->kind == EMU_FLIGHT_WRITES;
    uint8_t chunk[EMU_CHUNK_BYTES] = {0};
    EmuRegion region;
    if (!locate(piece, loads ? EMU_STORE : EMU_LOAD, PTX_SHARED, piece->shared, piece->bytes,
                piece->bytes, &region))
        return;
    if (emu_region_owner(step, &region) != piece->target)
        emu_stop(step, emu_site_of(step, piece->instruction), 1u << piece->lane,
                 (EmuDiagnostic){EMU_API_MISUSE,
                                 .fix =
                                     "Only a bulk copy can go to another block, and its mbarrier "
                                     "must be that block's too."},
                 "starts a copy in one block's shared memory that is awaited in another's");
    const uint32_t offset = flight->offsets[number] = emu_region_offset(&region, piece->shared, 0);
    flight->pieces |= 1u << number;
    flight->bytes = piece->bytes;
    if (!loads)
        memcpy(chunk, region.memory + offset, piece->bytes);
    uint32_t moved = 0;
    const EmuBytesAt far = touch_far(batch, piece, loads ? EMU_LOAD : EMU_STORE, chunk, &moved);
    for (uint32_t i = 0; i < 4; i++)
        memcpy(&flight->words[i][number], chunk + 4 * i, 4);

    const EmuBytesAt shared = {NULL, offset + piece->first, region.neighbour};
    if (loads && moved < piece->bytes)
        EMU_PUBLISH(step->device, copy, step, (EmuBytesAt){NULL, offset, region.neighbour}, NULL,
                    piece->bytes);
    if (moved)
        EMU_PUBLISH(step->device, copy, step, loads ? shared : far, loads ? &far : &shared, moved);
}

void emu_op_copy_async(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EmuFlight *flight =
        emu_flight_new(step, step->block, instruction, EMU_FLIGHT_WRITES, EMU_COPY_GROUPS);
    const uint32_t bytes = instruction->immediate;
    EmuBatch batch;
    batch.access.group.lanes = 0;
    EMU_EACH_BIT(lane, lanes)
    {
        const uint32_t read = emu_read(step, instruction->sources[2], lane);
        emu_copy_piece(&batch, flight, lane,
                       &(EmuPiece){step, instruction, lane,
                                   emu_address_from(step, instruction->sources[0], lane),
                                   emu_address_from(step, instruction->sources[1], lane), bytes, 0,
                                   read < bytes ? read : bytes, .target = step->block});
    }
    emu_batch_flush(&batch);
    emu_flight_begin(step, step->block, flight);
}

bool emu_find_barrier(EmuPiece *piece, uint64_t address, uint32_t *offset)
{
    EmuRegion region;
    if (!locate(piece, EMU_ATOMIC, PTX_SHARED, address, 8, 8, &region))
        return false;
    if (region.neighbour)
        emu_require_cluster_form(piece->step, piece->instruction, piece->lane);
    piece->target = emu_region_owner(piece->step, &region);
    *offset = emu_region_offset(&region, address, 0);
    return true;
}

void emu_add_report(const EmuPiece *piece, uint32_t barrier, uint32_t completed_bytes)
{
    EmuFlight *flight = emu_flight_new(piece->step, piece->target, piece->instruction,
                                       EMU_FLIGHT_REPORTS, EMU_NO_GROUP);
    flight->pieces = 1u << piece->lane;
    flight->barrier = flight->offsets[piece->lane] = barrier;
    flight->completed_bytes = completed_bytes;
}

void emu_op_copies_arrive(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    uint32_t barrier;
    EMU_EACH_BIT(lane, lanes)
    {
        EmuPiece piece = {step, instruction, .lane = lane};
        if (emu_find_barrier(&piece, emu_address_from(step, instruction->sources[0], lane),
                             &barrier))
            emu_add_report(&piece, barrier, instruction->immediate);
    }
}
