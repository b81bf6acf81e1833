#include "stage.h"

#include "../cpu_reference.h"

#include "CycleTimer.h"
#include "harness/kit/parallel.h"

#include <stdlib.h>

Stage stage_open(LabRun *run, const RenderJob *job)
{
    Stage stage = {run, job->scene, NULL};
    lab_run_open(run);
    float4 *image = lab_alloc(scene_pixel_count(&stage.scene), sizeof *image);
    if (job->on_cpu) {
        stage.cpu_image = image;
        return stage;
    }
    scene_clear(&stage.scene, image);
    lab_run_put(run, CLEARED, image);
    free(image);
    lab_run_load(run, 1u << CLEARED);
    lab_run_call(run, STEP_SETUP, false);
    return stage;
}

// Milliseconds since *mark_s, which moves on to now.
static double lap_ms(double *mark_s)
{
    const double before_s = *mark_s;
    *mark_s = cycle_timer_seconds();
    return 1000 * (*mark_s - before_s);
}

static FrameReport draw_on_cpu(Stage *stage, int frame, float4 *image)
{
    Scene *scene = &stage->scene;
    FrameReport report = {.changed_circle = -1};
    double mark_s = cycle_timer_seconds();
    scene_seek(scene, frame);
    report.advance_ms = lap_ms(&mark_s);
    scene_clear(scene, image);
    report.clear_ms = lap_ms(&mark_s);
    cpu_render_frame(scene_circles(scene), image, scene->width, scene->height);
    report.draw_ms = lap_ms(&mark_s);
    return report;
}

// The first circle that differs from what was read back; -1 if none does.
static int first_changed(const Stage *stage, int buffer, const float4 *array)
{
    const float4 *read_back = stage->run->data.after[buffer];
    if (stage->run->lost ||
        lab_same_bytes(read_back, array, (size_t)stage->scene.count * sizeof *array))
        return -1;
    int i = 0;
    while (i + 1 < stage->scene.count && lab_same_bytes(&read_back[i], &array[i], sizeof *array))
        i++;
    return i;
}

double stage_redraw(const Stage *stage)
{
    lab_run_load(stage->run, 1u << IMAGE);
    return lab_run_call(stage->run, STEP_FRAME, true);
}

static FrameReport draw_on_device(Stage *stage, int frame, LabVerdict *verdict)
{
    Scene *scene = &stage->scene;
    FrameReport report = {0};
    double mark_s = cycle_timer_seconds();
    if (scene_seek(scene, frame)) {
        lab_run_put(stage->run, SHAPE, scene->shape);
        lab_run_put(stage->run, COLOR, scene->color);
        lab_run_load(stage->run, 1u << SHAPE | 1u << COLOR);
    }
    report.advance_ms = lap_ms(&mark_s);
    lab_run_load(stage->run, 1u << IMAGE);
    report.clear_ms = lap_ms(&mark_s);
    report.draw_ms = lab_run_call(stage->run, STEP_FRAME, true);

    lab_run_fetch(stage->run, verdict);
    report.changed_circle = first_changed(stage, SHAPE, scene->shape);
    if (report.changed_circle < 0)
        report.changed_circle = first_changed(stage, COLOR, scene->color);
    return report;
}

Frame stage_draw(Stage *stage, int frame, LabVerdict *verdict)
{
    if (stage->cpu_image)
        return (Frame){frame, &stage->scene, stage->cpu_image,
                       .report = draw_on_cpu(stage, frame, stage->cpu_image)};
    const FrameReport report = draw_on_device(stage, frame, verdict);
    const LabData *data = &stage->run->data;
    return (Frame){frame, &stage->scene, data->after[IMAGE], report, data->sample};
}

void stage_close(Stage *stage)
{
    scene_free(&stage->scene);
    if (!stage->cpu_image)
        lab_run_call(stage->run, STEP_TEARDOWN, false);
    free(stage->cpu_image);
    lab_run_close(stage->run);
}
