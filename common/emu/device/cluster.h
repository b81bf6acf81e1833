// A cluster: blocks that are resident together, share a barrier, and can reach each other's shared
// memory. They begin together and end together, so a block that has exited keeps its memory and its
// slot until the last of them has.
#ifndef EMU_CLUSTER_H
#define EMU_CLUSTER_H

#include "emu/device/events.h"

typedef struct EmuBlock EmuBlock;
typedef struct EmuWarp EmuWarp;

typedef struct {
    EmuBlock *blocks[EMU_MAX_CLUSTER_BLOCKS]; // By rank.
    uint32_t live_threads;
    uint32_t arrived_threads; // Of those, at the barrier since it last opened.
} EmuCluster;

// A block's part in one. By warp, the lanes that have arrived since the barrier last opened; and
// those that arrived, then or before, and have yet to pass their wait.
typedef struct {
    uint32_t arrived[EMU_MAX_WARPS], owing[EMU_MAX_WARPS];
    EmuCluster own; // In use if its rank is 0.
} EmuMembership;

// Gives a block its cluster and its place in the grid, from its ordinal. Ranks join in order.
void emu_cluster_join(EmuBlock *block);

// The lanes have just exited, which counts as arriving.
void emu_cluster_leave(EmuBlock *block, EmuWarp *warp, uint32_t lanes);

#endif
