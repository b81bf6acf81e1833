// What the two files of asynchronous copies share: moving one piece, and publishing many at once.
#ifndef EMU_PIECES_H
#define EMU_PIECES_H

#include "emu/isa/access.h"
#include "emu/isa/async.h"

enum { EMU_CHUNK_BYTES = 16 };

// One lane's share of a copy: up to a chunk.
typedef struct {
    EmuStep *step;
    const EmuInstruction *instruction;
    uint32_t lane;

    // Generic addresses: of the side that is in flight, and of the one that is touched at once.
    uint64_t shared, far;
    uint32_t bytes;
    uint32_t first, end; // Those of its bytes that the far side has. The rest are zeros.
    EmuBlock *target;    // Whose memory `shared` must be.
    bool far_is_shared;  // Otherwise it is global.
    bool is_repeat;      // A multicast has read the far side already, for another target.
} EmuPiece;

// The pieces of one instruction that reach the same memory are published together. It is empty if
// its access has no lanes.
typedef struct {
    EmuAccess access;
    uint32_t offsets[EMU_WARP_SIZE], words[4][EMU_WARP_SIZE];
} EmuBatch;

void emu_batch_flush(EmuBatch *batch);

// Makes the piece the flight's `number`th, if its shared side is valid.
void emu_copy_piece(EmuBatch *batch, EmuFlight *flight, uint32_t number, const EmuPiece *piece);

// Sets the piece's target to the block that has the mbarrier, and returns whether that is valid.
bool emu_find_barrier(EmuPiece *piece, uint64_t address, uint32_t *offset);

// Begins a flight that tells that mbarrier of so many bytes or, with 0, of an arrival.
void emu_add_report(const EmuPiece *piece, uint32_t barrier, uint32_t completed_bytes);

static inline uint64_t emu_address_from(const EmuStep *step, EmuOperand operand, uint32_t lane)
{
    return emu_read(step, operand, lane) + (operand.width == EMU_BANK_WORD ? EMU_SHARED_BASE : 0);
}

#endif
