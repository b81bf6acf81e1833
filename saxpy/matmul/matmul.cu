// The product of two matrices. The contract is in matmul.h, the handout in handouts/matmul.md.
// Delete each TODO comment when you have done it.
#include "lab.h"
#include "matmul.h"

// TODO(1): In part 3, give each thread more cells (about 1 line).
enum { OWN = 1 };

// A block of SIDE x SIDE threads makes a tile of c, and each thread OWN x OWN of its cells. The
// operands come in slices that are DEPTH terms deep.
enum { SIDE = 16, THREADS = SIDE * SIDE, TILE = SIDE * OWN, DEPTH = SIDE };

// Launch: one block of SIDE x SIDE threads for each tile, all along the grid's x. The bounds leave
//         registers for two blocks on an SM.
// Check:  make check, and then make profile
__global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(const float *a, const float *b, int m, int n, int k, float *c)
{
    // TODO(2): Find the row and column of this thread's first cell of c (about 2 lines).

    // TODO(3): Add up its terms (about 3 lines in part 1, and 14 in the end).
    //          From part 2 on, the block shares slices of a and b. What lies beyond their edges?

    // TODO(4): Store the sums that lie within c (about 2 lines in part 1, and 4 in the end).
}

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    // TODO(5): Launch, and ask how it went (about 2 lines).
}
