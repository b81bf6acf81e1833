#include "fixtures.h"

#include "../../../../render/cpu_reference.h"
#include "../../../../render/judge/pixel.h"

#include <math.h>
#include <stdarg.h>

const char lab_program[] = "render";

Drawing *drawing_of(const char *format, ...)
{
    char line[256];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    const LabCase test = lab_case_parse_line(line);

    Drawing *drawing = lab_alloc(1, sizeof *drawing);
    drawing->job = job_from_case(&test);
    Scene *scene = &drawing->job.scene;
    scene_seek(scene, drawing->job.first_frame);
    drawing->image = lab_alloc(scene_pixel_count(scene), sizeof(float4));
    scene_clear(scene, drawing->image);
    cpu_render_frame(scene_circles(scene), drawing->image, scene->width, scene->height);
    return drawing;
}

void drawing_redraw(Drawing *drawing, const int *order, int count)
{
    const Scene *scene = &drawing->job.scene;
    scene_clear(scene, drawing->image);
    for (int i = 0; i < count; i++) {
        const Circles one = {1, &scene->shape[order[i]], &scene->color[order[i]],
                             scene->recipe->shading};
        cpu_render_frame(one, drawing->image, scene->width, scene->height);
    }
}

static Frame frame_of(const Drawing *drawing)
{
    return (Frame){.frame = drawing->job.first_frame,
                   .scene = &drawing->job.scene,
                   .image = drawing->image,
                   .report.changed_circle = -1};
}

bool drawing_passes(Drawing *drawing)
{
    const Frame frame = frame_of(drawing);
    drawing->verdict.count = 0;
    return judge_frame(&(Judge){.job = &drawing->job}, &frame, &drawing->verdict);
}

const LabFinding *drawing_explained(Drawing *drawing)
{
    const Frame frame = frame_of(drawing);
    cr_assert_not(drawing_passes(drawing));
    judge_explain(&(Judge){.job = &drawing->job}, &frame, &drawing->verdict.findings[0]);
    return &drawing->verdict.findings[0];
}

float drawing_distance(const Drawing *a, const Drawing *b)
{
    float distance = 0;
    for (size_t i = 0; i < scene_pixel_count(&a->job.scene); i++)
        distance = fmaxf(distance, color_distance(a->image[i], b->image[i]));
    return distance;
}
