// Runs a stretch of work within a budget, and skips most blocks of a launch that would take long.
//
// The first blocks run as usual. Once they show that the rest are costly, the rest fall into equal
// runs of neighbours, and one block of each, chosen by the options' key, stands for its run. That
// is sound only if nothing depends on the blocks that are left out. So:
//
// - Only the stretch's last launch is sampled. Any later launch or copy stops the stretch.
// - Its blocks keep to themselves: it is not cooperative, and makes no atomic or volatile access to
//   global memory. If that shows only after blocks were skipped, the stretch stops.
// - The sample costs several times all that ran before it, which the program knew would be seen.
//   So little of what the sample stores can have been worked out at another weight.
//
// What the sample stored is for the caller to judge. Every limit counts work and not time, so the
// outcome is the same on every machine.
#ifndef EMU_SAMPLING_H
#define EMU_SAMPLING_H

#include "emu/device/executor.h"
#include "emu/device/sample.h"

// Both first run whatever is queued. The plan's memory must outlive the stretch.
void emu_sampling_begin(EmuDevice *device, const EmuSampling *plan);
EmuSample emu_sampling_end(EmuDevice *device);

// For the scheduler, while `device->sampler` is set.

// Whether a block may start now. If so, the grid's next block and its weight have been set.
bool emu_sampling_admits(EmuGrid *grid);

// Whether as many of the grid's blocks must start at once as fit, as they would on a card: those
// that share a queue of work, and those of a cooperative launch, which would spin until all came.
bool emu_sampling_fills_device(const EmuGrid *grid);

// Takes stock after a block's turn, and does not return if the stretch is over its budget.
void emu_sampling_after_turn(const EmuBlock *block);

#endif
