// Records what a prediction of time needs: each launch's instructions, requests and reuse of
// memory, and the copies, allocations and waits between launches. emu/predict/ turns the record
// into times, and handouts/prediction_model.md explains both halves.
//
// This folder may use base/, ir/ and device/. It only listens, and raises no finding. Of the card
// it knows only the device's spec: no latency, rate or size of cache is needed to make a record.
// The record depends on nothing but the work, the spec and the options.
#ifndef EMU_TIMING_H
#define EMU_TIMING_H

#include "emu/device/device.h"

// The device owns it.
EmuObserver *emu_timing_attach(EmuDevice *device);

// These two first run whatever is queued. Forgetting leaves the caches as they are.
void emu_timing_forget(EmuObserver *observer);
void emu_timing_write(EmuObserver *observer, FILE *out);

#endif
