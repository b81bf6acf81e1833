#include "judge.h"

#include "survey.h"

#include "harness/kit/parallel.h"
#include "harness/kit/random.h"
#include "harness/kit/rules.h"
#include "sizes.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum { COLOR_BYTES = 3 * sizeof(float) }; // Of a pixel, whose alpha need not be stored.

// How many pixels this one stands for: 1, unless blocks were skipped.
static double weight_of(const Frame *frame, size_t place)
{
    return lab_sample_weight(&frame->sample, place * sizeof(float4), COLOR_BYTES);
}

typedef struct {
    const Frame *frame;
    uint64_t checked;
    atomic_uint_fast64_t left, left_to_paint; // Those left to skipped blocks.
    pthread_mutex_t lock;                     // Of the rest.
    uint64_t wrong;
    int first_wrong; // Its place in the image.
    float4 expected; // There.
} Tally;

static void check_pixel(const Pixel *pixel, void *context)
{
    Tally *tally = context;
    const int place = pixel->y * pixel->scene->width + pixel->x;
    if (weight_of(tally->frame, (size_t)place) == 0) {
        tally->left++;
        tally->left_to_paint += !pixel_accepts(pixel, scene_background(pixel->scene, pixel->y));
        return;
    }
    if (pixel_accepts(pixel, tally->frame->image[place]))
        return;
    pthread_mutex_lock(&tally->lock);
    if (tally->wrong++ == 0 || place < tally->first_wrong) {
        tally->first_wrong = place;
        tally->expected = pixel_expected(pixel);
    }
    pthread_mutex_unlock(&tally->lock);
}

typedef struct {
    const Frame *frame;
    Survey *survey;
    atomic_uint_fast64_t painted;
} Glance;

static void glance_at_rows(size_t begin, size_t end, void *context)
{
    Glance *glance = context;
    const Scene *scene = glance->frame->scene;
    const float4 grey = {0.5f, 0.5f, 0.5f, 1};
    const float4 *pixel = glance->frame->image + begin * (size_t)scene->width;
    uint64_t painted = 0;
    for (int y = (int)begin; y < (int)end; y++) {
        const float4 background = scene_background(scene, y);
        for (int x = 0; x < scene->width; x++, pixel++) {
            painted += color_distance(*pixel, background) > PIXEL_TOLERANCE;
            if (color_distance(*pixel, grey) > 0.5 + PIXEL_TOLERANCE)
                survey_include(glance->survey, x, y);
        }
    }
    glance->painted += painted;
}

// A quick look at every pixel: counts the painted ones, and makes sure that the survey visits any
// whose colour no blend could give.
static void glance_at_all(Judge *judge, const Frame *frame, Survey *survey)
{
    // Whole rows of tiles, so that no two threads choose the same tile.
    const size_t tile_rows =
        (size_t)ceil_div(SURVEY_SAMPLE_PIXELS / SURVEY_TILE_SIDE, frame->scene->width);
    Glance glance = {frame, survey, 0};
    lab_parallel((size_t)frame->scene->height, tile_rows * SURVEY_TILE_SIDE, glance_at_rows,
                 &glance);
    judge->pixels_painted += glance.painted;
}

// The case's seed is public, but the judge's is not, so no driver can know the sample.
static Survey choose_survey(const Judge *judge, const Frame *frame)
{
    if (judge->job->check_all)
        return survey_of_all(frame->scene);
    const uint64_t secret = (uint64_t)lab_env_number("LAB_JUDGE_SEED", 0);
    const uint64_t seed = lab_random(frame->scene->seed, (uint64_t)frame->frame);
    return survey_of_sample(frame->scene, lab_random(secret, seed));
}

// Adds tiles in which blocks drew, up to about as many pixels as any sample has.
static void include_drawn(const Frame *frame, Survey *survey)
{
    const Scene *scene = frame->scene;
    const size_t pixels = scene_pixel_count(scene), width = (size_t)scene->width;
    uint64_t drawn = 0;
    for (size_t place = 0; place < pixels; place++)
        drawn += weight_of(frame, place) > 0;
    for (size_t place = 0; place < pixels; place++) {
        const int x = (int)(place % width), y = (int)(place / width);
        const int tile = y / SURVEY_TILE_SIDE * survey->columns + x / SURVEY_TILE_SIDE;
        if (weight_of(frame, place) > 0 &&
            lab_random(~scene->seed, (uint64_t)tile) % drawn < SURVEY_SAMPLE_PIXELS / 2)
            survey_include(survey, x, y);
    }
}

// Blocks either store all of their pixels, or only those that they paint. How many there are to
// paint is then told by the pixels of the survey that no block drew.
static void require_share(const Frame *frame, const Tally *tally, LabVerdict *verdict)
{
    const Scene *scene = frame->scene;
    const size_t width = (size_t)scene->width, pixels = scene_pixel_count(scene);
    double painted = 0, blank = 0;
    for (size_t place = 0; place < pixels; place++) {
        const float4 background = scene_background(scene, (int)(place / width));
        const bool is_painted = color_distance(frame->image[place], background) > PIXEL_TOLERANCE;
        *(is_painted ? &painted : &blank) += weight_of(frame, place);
    }
    const double share_to_paint = (double)tally->left_to_paint / fmax((double)tally->left, 1);
    if (painted + blank < 0.9 * (double)pixels && share_to_paint < 0.9)
        lab_sample_require_share(painted, share_to_paint * (double)pixels, verdict);
    else
        lab_sample_require_cover(
            &frame->sample, (LabCells){(size_t)scene->height, width, sizeof(float4), COLOR_BYTES},
            verdict);
}

static void report_wrong_pixels(const Frame *frame, const Tally *tally, LabVerdict *verdict)
{
    const Scene *scene = frame->scene;
    const float4 actual = frame->image[tally->first_wrong], expected = tally->expected;
    lab_point_at(&frame->image[tally->first_wrong]);
    lab_wrong_answer(
        verdict,
        "%s with %d circle%s at %dx%d, frame %d: pixel (%d, %d) is (%.4f, %.4f, %.4f), "
        "expected (%.4f, %.4f, %.4f); wrong pixels: %" PRIu64 " of %" PRIu64 "%s",
        scene->recipe->name, scene->count, scene->count == 1 ? "" : "s", scene->width,
        scene->height, frame->frame, tally->first_wrong % scene->width,
        tally->first_wrong / scene->width, actual.x, actual.y, actual.z, expected.x, expected.y,
        expected.z, tally->wrong, tally->checked,
        tally->checked < scene_pixel_count(scene) ? " sampled (-c checks all)" : "");
}

bool judge_frame(Judge *judge, const Frame *frame, LabVerdict *verdict)
{
    if (frame->report.changed_circle >= 0) {
        LabFinding *finding = lab_wrong_answer(
            verdict, "%s, frame %d: render_frame changed circle %d", frame->scene->recipe->name,
            frame->frame, frame->report.changed_circle);
        lab_advise(finding, "The circles must stay unchanged. Keep what you work out about them in "
                            "scratch memory from render_setup.");
        return false;
    }
    Survey survey = choose_survey(judge, frame);
    glance_at_all(judge, frame, &survey);
    if (frame->sample.first)
        include_drawn(frame, &survey);
    Tally tally = {.frame = frame, .lock = PTHREAD_MUTEX_INITIALIZER};
    tally.checked = survey_run(&survey, frame->scene, check_pixel, &tally);
    judge->pixels_checked += tally.checked;
    if (tally.wrong > 0) {
        report_wrong_pixels(frame, &tally, verdict);
        return false;
    }
    if (frame->sample.first)
        require_share(frame, &tally, verdict);
    judge->frames++;
    return true;
}

void judge_rules(const Judge *judge, const LabResult *result, LabVerdict *verdict)
{
    const LabAllowance least = {.kernel_written_bytes = judge->pixels_painted * sizeof(float)};
    if (!judge->job->on_cpu)
        lab_apply_allowance(&least, result, verdict);
}
