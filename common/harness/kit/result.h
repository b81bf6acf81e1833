// What a driver says of one case, apart from the buffers. It grows with each request.
#ifndef LAB_RESULT_H
#define LAB_RESULT_H

#include "emu/device/sample.h"
#include "harness/kit/plan.h"
#include "harness/kit/verdict.h"

// Where the emulator does not watch a buffer's end, so many of this byte follow it.
enum { LAB_GUARD_BYTES = 1024, LAB_GUARD_BYTE = 0xfb };

// Where the host made more of a result than it may; see rules.h. All zeros if it did not.
typedef struct {
    uint64_t told_bytes, made_bytes, allowed_bytes;
    LabPlace place;
} LabHostWork;

typedef struct {
    bool finished;
    bool emulated;
    char refusal[256];    // Why the machine could not run the case, before any student code did.
    LabPlace entry;       // Where the student's function is defined.
    double peak_gb_per_s; // The card's memory bandwidth; 0 on the emulator.
    size_t l2_bytes;
    double elapsed_ms;     // Within the student's timed calls, each up to a device-wide wait.
    double outside_ms;     // The same calls by the judge's clock, from request to answer.
    double held_ms;        // The most of the calls in which the driver could not run.
    EmuCounts counts;      // Over all calls; all zero on a GPU.
    EmuLaunchLog launches; // Once the case is closed.
    LabHostWork host_work;
    EmuSample sample;        // In a prediction: of the latest call,
    size_t record_bytes;     // whose record is this long, or 0 if it did not fit.
    uint64_t stray_launches; // Those that the program made between calls.
    uint64_t addresses[LAB_MAX_BUFFERS];
    unsigned char guards[LAB_MAX_BUFFERS][LAB_GUARD_BYTES]; // As read back.
    LabVerdict seen;                                        // What the driver's own process found.
} LabResult;

// A copy that is safe to read, whatever was written into the original.
void lab_result_copy_untrusted(LabResult *copy, const LabResult *shared);

#endif
