// Counts what each kernel and source line costs. handouts/profile.md defines the counts, and
// device/transactions.h has the hardware's rules behind them.
//
// This folder may use base/, ir/ and device/. It only listens, and raises no finding. Its counts
// add up over all the launches for which it was enabled.
#ifndef EMU_PROFILE_H
#define EMU_PROFILE_H

#include "emu/device/device.h"

// The device owns it.
EmuObserver *emu_profile_attach(EmuDevice *device);

// Writes the counts as one JSON object. With NULL for the observer there are no kernels.
void emu_profile_write(const EmuObserver *observer, FILE *out);

#endif
