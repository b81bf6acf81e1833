// The check on asynchronous work: what is touched while it is still in flight.
//
// The rule. From its start until it is awaited, a copy owns the shared memory that it writes, and
// nobody may read or write that, not even its own thread. Likewise nobody may write what a bulk
// copy or a wgmma is reading, and a wgmma's accumulators may be moved about but not used. Whether
// *another* thread's wait was passed on properly is a question of order, for the race check.
//
// Such work also needs its fences: a fence.proxy.async, by any thread of the block, between an
// ordinary write and a bulk copy or wgmma that reads it; and a wgmma.fence before a warp's first
// product, and between two products where the second takes what was made from the first.
//
// The shadow is, for each word of a block's shared memory, how many flights read and write it. For
// a warp with a product that is in flight or unfenced, it is the product that each register comes
// from; only such a warp is traced. A block is muted if it has nothing in flight and needs no
// fence.
//
// It may use the folders from base/ to isa/.
#ifndef EMU_INFLIGHT_H
#define EMU_INFLIGHT_H

#include "emu/device/events.h"

EmuObserver *emu_inflight_check_attach(EmuDevice *device);

#endif
