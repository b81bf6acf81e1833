// Tells the stepping view what only the tests know: the buffers' shapes, and which cell is wrong.
// None of it does anything unless EMU_STEPS is set, and the emulator runs in this process.
#ifndef LAB_RECORDING_H
#define LAB_RECORDING_H

#include "harness/kit/run.h"

// Around each request of a run by hand, whose order is in the arena.
void lab_recording_before(LabRun *run);
void lab_recording_after(const LabRun *run, LabRequest request);

// For a finding that is not the emulator's. `entry` stands in for a place that it lacks.
void lab_recording_report(const LabFinding *finding, const LabPlace *entry);

#endif
