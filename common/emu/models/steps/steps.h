// Records a run for the stepping view (handouts/steps.md), which common/emu/viewer/ makes a page
// of.
//
// This folder may read the device, the IR and the PTX. It changes only its own `shadows` and its
// own bit among a warp's tracers, so a run is the same with it as without.
//
// A step is what one warp does at one line before it goes to another, waits or gives way; or a
// barrier's opening; or a copy by the host. Calls into headers and the toolkit belong to the line
// that a finding would name. Only the warps of the window (window.h) make steps.
//
// The recording has one JSON array to a line, whose first item says what it is. Everything is
// declared before it is used, and what happens in a step comes before that step's own line.
// viewer/page/records.js gives each record's type.
//
// Invariants:
// - Before a recorded access, the recording holds the bytes that it touches as they then are,
//   whatever changed them: what happens outside the window makes them stale (arrays.h).
// - Steps stop at STEPS_MAX_BYTES. Findings and the totals are written whatever the size.
#ifndef EMU_STEPS_H
#define EMU_STEPS_H

#include "emu/device/events.h"

// Must come before the checks, so that it knows of an event before they raise a finding for it.
// Takes the file over. NULL if the window is not as window.h says.
EmuObserver *emu_steps_attach(EmuDevice *device, FILE *out, const char *window);

// These three are behind emu_steps_describe, emu_steps_point_at and emu_steps_report.
void emu_steps_add_shape(EmuObserver *observer, uint64_t address, const EmuArrayShape *shape);
void emu_steps_add_wrong_cell(EmuObserver *observer, uint64_t address);
void emu_steps_add_finding(EmuObserver *observer, const char *kind, const EmuFinding *finding,
                           const char *detail);

// Writes the totals. A finding that stops the program does so by itself.
void emu_steps_finish(EmuObserver *observer);

#endif
