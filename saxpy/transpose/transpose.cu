// Matrix transpose. The contract is in transpose.h, the handout in handouts/transpose.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "transpose.h"

enum { TILE = 32, WARPS = 8 };

// Moves one tile of TILE x TILE cells, or what the matrix has of it.
// Launch: one block of TILE x WARPS threads for each tile, all along the grid's x.
// Check:  make check, and then make profile
__global__ void transpose_tiles(const float *in, int rows, int columns, float *out)
{
    // TODO(1): Find the row and column of `in` at which this block's tile starts (about 2 lines).

    // TODO(2): Load the tile, a warp to a row (about 6 lines).
    //          In part 1, each cell goes straight to `out`; from part 2 on, to shared memory.

    // TODO(3): In part 2, store the tile, a warp to a row of `out` (about 6 lines).
    //          Who loaded the cell that a thread stores?
}

void transpose(const float *in, int rows, int columns, float *out)
{
    // TODO(4): Launch, and ask how it went (about 3 lines).
}
