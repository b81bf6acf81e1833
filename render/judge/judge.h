// Judges frames one at a time, for the suite and for the driver's own loop alike.
#ifndef RENDER_JUDGE_H
#define RENDER_JUDGE_H

#include "../job.h"

#include "harness/kit/result.h"
#include "harness/kit/sample.h"

// What the driver saw of one frame, apart from its pixels.
typedef struct {
    double advance_ms, clear_ms, draw_ms;
    int changed_circle; // The first that render_frame changed; -1 if none.
} FrameReport;

typedef struct {
    int frame;
    const Scene *scene; // At that frame.
    const float4 *image;
    FrameReport report;
    LabSample sample; // Which pixels were drawn, if a prediction skipped blocks.
} Frame;

// Start one as {.job = job}.
typedef struct {
    const RenderJob *job;
    int frames;
    uint64_t pixels_checked;
    uint64_t pixels_painted; // Those that differ from the background.
} Judge;

// Returns whether the frame is right. If not, adds a wrong-answer finding.
bool judge_frame(Judge *judge, const Frame *frame, LabVerdict *verdict);

// After frames that were all right: were they drawn by kernels?
void judge_rules(const Judge *judge, const LabResult *result, LabVerdict *verdict);

// For the frame that judge_frame has just failed: writes the expected, actual and difference
// pictures into $LAB_ARTIFACTS or the current directory, and explains the first wrong pixel.
void judge_explain(const Judge *judge, const Frame *frame, LabFinding *finding);

#endif
