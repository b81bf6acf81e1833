// Bulk copies and tiles of a tensor: between global and shared memory, from a block to its
// neighbour, and to several blocks of a cluster at once.
#include "emu/device/diagnostic.h"
#include "emu/isa/matrix.h"
#include "emu/isa/pieces.h"
#include "emu/isa/tensor_map.h"

// Where both instructions have these sources.
enum { BARRIER_SOURCE = 3, RANKS_SOURCE = 4 };

// One thread's bulk copy to one target, which becomes a flight for each 32 chunks.
typedef struct {
    EmuPiece piece;
    bool loads;     // It goes to shared memory, and so has an mbarrier.
    uint32_t ranks; // That it has yet to begin for. One bit stands for any copy but a multicast.
    uint32_t start; // Its shared address.
    uint32_t barrier, chunk_count;
    EmuFlight *flight;
    EmuBatch batch;
} Bulk;

static void prepare(Bulk *bulk, EmuStep *step, const EmuInstruction *instruction, uint32_t lane)
{
    const EmuOperand ranks = instruction->sources[RANKS_SOURCE];
    bulk->piece = (EmuPiece){step,
                             instruction,
                             lane,
                             .bytes = EMU_CHUNK_BYTES,
                             .end = EMU_CHUNK_BYTES,
                             .target = step->block};
    bulk->loads = instruction->sources[BARRIER_SOURCE].bank;
    bulk->ranks = ranks.bank ? (uint16_t)emu_read(step, ranks, lane) : 1;
}

// Begins the copy for its next target, and returns false if there is none.
static bool begin_next(Bulk *bulk, EmuOperand shared)
{
    const EmuStep *step = bulk->piece.step;
    const EmuInstruction *instruction = bulk->piece.instruction;
    while (bulk->ranks) {
        const uint32_t rank = __builtin_ctz(bulk->ranks);
        uint32_t barrier = emu_read(step, instruction->sources[BARRIER_SOURCE], bulk->piece.lane);
        bulk->ranks &= bulk->ranks - 1;
        bulk->start = emu_read(step, shared, bulk->piece.lane);
        if (instruction->sources[RANKS_SOURCE].bank) {
            bulk->start = emu_cluster_address(step, instruction, bulk->start, rank);
            barrier = emu_cluster_address(step, instruction, barrier, rank);
        }
        bulk->barrier = bulk->chunk_count = bulk->batch.access.group.lanes = 0;
        bulk->flight = NULL;
        if (!bulk->loads ||
            emu_find_barrier(&bulk->piece, EMU_SHARED_BASE + barrier, &bulk->barrier))
            return true;
    }
    return false;
}

static void close_flight(Bulk *bulk)
{
    emu_batch_flush(&bulk->batch);
    if (bulk->flight)
        emu_flight_begin(bulk->piece.step, bulk->piece.target, bulk->flight);
}

static void add_chunk(Bulk *bulk)
{
    const EmuPiece *piece = &bulk->piece;
    const uint32_t number = bulk->chunk_count++ % EMU_WARP_SIZE;
    if (!number) {
        close_flight(bulk);
        bulk->flight = emu_flight_new(piece->step, piece->target, piece->instruction,
                                      bulk->loads ? EMU_FLIGHT_WRITES : EMU_FLIGHT_READS,
                                      bulk->loads ? EMU_NO_GROUP : EMU_BULK_GROUPS);
        bulk->flight->is_bulk = true;
        bulk->flight->owner = piece->lane;
        bulk->flight->barrier = bulk->barrier;
    }
    emu_copy_piece(&bulk->batch, bulk->flight, number, piece);
}

static void end_bulk(Bulk *bulk)
{
    close_flight(bulk);
    if (bulk->loads && bulk->chunk_count)
        emu_add_report(&bulk->piece, bulk->barrier, bulk->chunk_count * EMU_CHUNK_BYTES);
    bulk->piece.is_repeat = true;
}

void emu_op_copy_bulk(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuOperand *sources = instruction->sources;
    Bulk bulk;
    EMU_EACH_BIT(lane, lanes)
    {
        const uint32_t bytes = emu_read(step, sources[2], lane);
        if (bytes % EMU_CHUNK_BYTES || bytes > step->device->spec->sm_shared_bytes)
            emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                     (EmuDiagnostic){EMU_MISALIGNED, .fix = "Give the size in bytes, as a multiple "
                                                            "of 16 that fits in shared memory."},
                     "starts a bulk copy of %u bytes", bytes);
        prepare(&bulk, step, instruction, lane);
        const uint64_t far = emu_address_from(step, sources[bulk.loads], lane);
        bulk.piece.far_is_shared = sources[bulk.loads].width == EMU_BANK_WORD;
        while (begin_next(&bulk, sources[!bulk.loads])) {
            for (uint32_t at = 0; at < bytes; at += EMU_CHUNK_BYTES) {
                bulk.piece.shared = EMU_SHARED_BASE + bulk.start + at;
                bulk.piece.far = far + at;
                add_chunk(&bulk);
            }
            end_bulk(&bulk);
        }
    }
}

// The checks on its fields are for a map that the program has written over.
static EmuTensorMap read_map(EmuStep *step, const EmuInstruction *instruction, uint32_t lane)
{
    const uint64_t address = emu_read(step, instruction->sources[1], lane);
    const EmuRegion region = emu_region_of(step, address);
    EmuTensorMap map = {0};
    if (region.space != PTX_LOCAL && emu_region_holds(&region, address, sizeof map))
        memcpy(&map, region.memory + emu_region_offset(&region, address, 0), sizeof map);
    uint64_t box_bytes = map.element_bytes;
    for (uint32_t i = 0; i < instruction->immediate && box_bytes <= UINT32_MAX; i++)
        box_bytes *= map.box[i];
    if (map.magic != EMU_TENSOR_MAP_MAGIC || map.rank != instruction->immediate || !box_bytes ||
        box_bytes > step->device->spec->sm_shared_bytes || EMU_CHUNK_BYTES % map.element_bytes)
        emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                 (EmuDiagnostic){EMU_API_MISUSE,
                                 .fix =
                                     "Fill the map with cuTensorMapEncodeTiled, check its "
                                     "result, and pass it as a const __grid_constant__ parameter."},
                 "copies a tile through something that is not a tensor map of %u dimensions",
                 (unsigned)instruction->immediate);
    if (map.is_unsupported)
        emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                 (EmuDiagnostic){EMU_UNSUPPORTED, .fix = EMU_UNSUPPORTED_FIX},
                 "copies a tile through a map that interleaves, steps over elements or fills with "
                 "NaNs, which the emulator lacks");
    return map;
}

static uint32_t clamped(int64_t value, uint32_t most)
{
    return value < 0 ? 0 : value > most ? most : (uint32_t)value;
}

// Copies one line of the box, along dimension 0. Past the tensor's edges, a load gives zeros and a
// store does nothing.
static void copy_line(Bulk *bulk, const EmuTensorMap *map, const int64_t *corner, uint32_t line)
{
    uint64_t address = map->address;
    bool is_inside = true;
    for (uint32_t i = 1, rest = line; i < map->rank; rest /= map->box[i++]) {
        const uint64_t at = corner[i] + rest % map->box[i];
        is_inside &= at < map->sizes[i];
        address += at * map->strides[i];
    }
    const uint32_t bytes = map->box[0] * map->element_bytes;
    const uint32_t pitch = map->swizzle_bytes > bytes ? map->swizzle_bytes : bytes;
    const int64_t size = is_inside ? (int64_t)map->sizes[0] * map->element_bytes : 0;
    for (uint32_t at = 0; at < bytes; at += EMU_CHUNK_BYTES) {
        const int64_t start = corner[0] * map->element_bytes + at;
        bulk->piece.shared =
            EMU_SHARED_BASE + emu_swizzled(bulk->start + line * pitch + at, map->swizzle_bytes);
        bulk->piece.far = address + start;
        bulk->piece.first = clamped(-start, EMU_CHUNK_BYTES);
        bulk->piece.end = clamped(size - start, EMU_CHUNK_BYTES);
        add_chunk(bulk);
    }
}

void emu_op_copy_tensor(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    enum { TILE_ALIGNMENT = 128 };
    Bulk bulk;
    EMU_EACH_BIT(lane, lanes)
    {
        const EmuTensorMap map = read_map(step, instruction, lane);
        int64_t corner[EMU_TENSOR_MAX_RANK] = {0};
        uint32_t lines = 1;
        for (uint32_t i = 0; i < map.rank; i++) {
            corner[i] = (int32_t)emu_read(step, emu_matrix_row(step, i), lane);
            lines *= i ? map.box[i] : 1;
        }
        if (emu_read(step, instruction->sources[0], lane) % TILE_ALIGNMENT)
            emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                     (EmuDiagnostic){EMU_MISALIGNED, .fix = "Declare the tile with alignas(128)."},
                     "copies a tile whose place in shared memory is not a multiple of 128 bytes");
        prepare(&bulk, step, instruction, lane);
        while (begin_next(&bulk, instruction->sources[0])) {
            for (uint32_t line = 0; line < lines; line++)
                copy_line(&bulk, &map, corner, line);
            end_bulk(&bulk);
        }
    }
}
