// A case of the renderer takes several calls, so it has a run of its own.
#include "harness/kit.h"

#include "host/stage.h"
#include "sizes.h"

// Findings call these by the contract's names.
static LabBuffer float4s(const char *name, LabRole role, size_t count)
{
    return (LabBuffer){
        name, role, LAB_FLOAT, .count = 4 * count, .label = name, .shown_columns = 4};
}

// In each frame the circles may cross to the host and back, with a list of them for every tile and
// a small table. Where the circles are few, that is far less than the image.
static LabAllowance allowance_of(const Scene *scene)
{
    enum { SPARE_BYTES = 4096, BYTES_PER_CIRCLE = 64, TILE_SIDE = 8 };
    const uint64_t tiles = ceil_div(scene->width, TILE_SIDE) * ceil_div(scene->height, TILE_SIDE);
    const uint64_t bytes = SPARE_BYTES + (uint64_t)scene->count * BYTES_PER_CIRCLE +
                           tiles * (scene->count + 4) * sizeof(int);
    return (LabAllowance){.to_host_bytes = bytes, .to_device_bytes = bytes};
}

static LabPlan plan(const LabCase *test)
{
    enum { PICTURES = 3, ARRAYS = 2 }; // The judge's: to explain a wrong frame, and its lists.
    const RenderJob job = job_from_case(test);
    const Scene *scene = &job.scene;
    const size_t pixels = scene_pixel_count(scene), circles = (size_t)scene->count;
    LabPlan plan = {
        .function = "render_frame",
        .sizes = {scene->count, scene->width, scene->height, (int)scene->recipe->shading},
        .allowance = allowance_of(scene),
        .least_bytes = 2 * sizeof(float4) * pixels * job.frame_count, // The image, in and out.
        .may_move_less = true,                                        // Where no circle falls.
        .host_bytes = sizeof(float4) * (PICTURES * pixels + ARRAYS * circles),
    };
    if (job.on_cpu)
        return plan;
    plan.buffers[SHAPE] = float4s("shape", LAB_INPUT, circles);
    plan.buffers[COLOR] = float4s("color", LAB_INPUT, circles);
    plan.buffers[IMAGE] = float4s("image", LAB_OUTPUT, pixels);
    plan.buffers[CLEARED] = float4s("cleared", LAB_GIVEN, pixels);
    plan.buffers[SHAPE].host_may_read = plan.buffers[COLOR].host_may_read = true;
    plan.buffers[IMAGE].copy_of = "cleared";
    plan.buffers[IMAGE].shown_columns = (size_t)scene->width;
    plan.buffers[IMAGE].is_picture = true;
    return plan;
}

// Draws every frame, and judges them up to the first wrong one.
static void run(LabRun *run, LabVerdict *verdict)
{
    const RenderJob job = job_from_case(&run->test);
    Stage stage = stage_open(run, &job);
    Judge judge = {.job = &job};
    bool right = true;
    for (int i = 0; i < job.frame_count && !run->lost; i++) {
        const Frame frame = stage_draw(&stage, job.first_frame + i, verdict);
        const bool is_only_frame = job.frame_count == 1 && !job.on_cpu;
        if (!right || run->lost || (is_only_frame && lab_run_matches_right(run)))
            continue;
        right = judge_frame(&judge, &frame, verdict);
        if (!right && run->explain)
            judge_explain(&judge, &frame, lab_verdict_error(verdict, "wrong-answer"));
    }
    stage_close(&stage);
    if (right && judge.frames > 0)
        judge_rules(&judge, &run->result, verdict);
}

static double scale_down(LabCase *test, int factor)
{
    const int count = job_from_case(test).scene.count, fewer = ceil_div(count, factor);
    *test = lab_case_with_integer(test, "circles", fewer);
    return fewer ? (double)count / fewer : 1;
}

void lab_call(LabCall *call)
{
    const int *sizes = call->sizes, width = sizes[IMAGE_WIDTH], height = sizes[IMAGE_HEIGHT];
    const Circles circles = {sizes[CIRCLE_COUNT], call->buffers[SHAPE], call->buffers[COLOR],
                             (Shading)sizes[CIRCLE_SHADING]};
    if (call->step == STEP_SETUP)
        render_setup(circles.count, width, height);
    else if (call->step == STEP_FRAME)
        render_frame(circles, call->buffers[IMAGE], width, height);
    else
        render_teardown();
}

const LabProblem lab_problem = {
    .summary = "Draws a scene of translucent circles, checks the picture, and times it.",
    .options = job_options,
    .refuse = job_refusal,
    .plan = plan,
    .run = run,
    .judges_samples = true,
    .scale_down = scale_down,
    .instruction_budget = 500000000,
};
