// A separable blur. The contract is in blur.h, the handout in handouts/blur.md.
// Delete each TODO comment when you have done it.
#include "blur.h"
#include "lab.h"

enum { TILE = 32, WARPS = 8 };
enum { MAX_SIDE = TILE + 2 * MAX_RADIUS }; // Of a tile with its halo.

__constant__ float constant_weights[2 * MAX_RADIUS + 1];

// The pixel at (x, y), or the nearest one within the image.
// Example: in the image [1 2 3], x from -2 to 4 -> [1 1 1 2 3 3 3].
__device__ float pixel_at(const float *in, int width, int height, int x, int y)
{
    // TODO(1): Clamp, and load (about 2 lines).
    return 0;
}

// Makes one tile of TILE x TILE pixels, or what the image has of it.
// Launch: one block of TILE x WARPS threads for each tile, all along the grid's x.
// Check:  make check, and then make profile
__global__ void blur_tiles(const float *in, int width, int height, int radius, float *out)
{
    // TODO(2): Find the row and column at which this block's tile starts (about 2 lines).

    // TODO(3): In part 2, load the tile and its halo into shared memory (about 6 lines).

    // TODO(4): In part 3, blur across, into shared memory (about 8 lines).
    //          Which rows will the pass down need?

    // TODO(5): Work out this thread's pixels, and store those within the image (about 7 lines).
}

void blur(const float *in, int width, int height, const float *weights, int radius, float *out)
{
    // TODO(6): Fill constant_weights, launch, and ask how it went (about 5 lines).
    //          In whose memory does `weights` lie?
}
