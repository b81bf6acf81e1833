#include "pixel.h"

#include "../shading.cuh"

#include <float.h>

// Once this little shows through, what lies behind cannot matter: colours are from 0 to 1.
#define HIDDEN 1e-6

// Circles blended from the front: the pixel is rgb + through * (whatever lies behind them).
typedef struct {
    double r, g, b, through;
} Front;

static Front add_behind(Front front, float4 paint)
{
    const double weight = front.through * paint.w;
    return (Front){front.r + weight * paint.x, front.g + weight * paint.y,
                   front.b + weight * paint.z, front.through - weight};
}

static float4 finish(const Pixel *pixel, Front front)
{
    const Front whole = add_behind(front, scene_background(pixel->scene, pixel->y));
    return make_float4((float)whole.r, (float)whole.g, (float)whole.b, 1);
}

// A float's rounding is at most FLT_EPSILON / 2 of its size. The slack allows four of those on each
// coordinate of the pixel's centre, which near the edge is at most the circle's plus its radius,
// and eight on the distance itself. That holds for fused and unfused arithmetic, for a reciprocal
// in place of a division, and for measuring in pixels. It is under circle_reach's margin.
static inline Cover cover_of(float4 shape, double x, double y)
{
    const double dx = x - shape.x, dy = y - shape.y, squared = dx * dx + dy * dy;
    const double slack = 2 * FLT_EPSILON * (fabsf(shape.x) + fabsf(shape.y) + 4 * shape.w);
    const double outer = shape.w + slack, inner = shape.w - slack;
    if (squared > outer * outer)
        return COVER_NO;
    return inner > 0 && squared < inner * inner ? COVER_YES : COVER_ON_EDGE;
}

Cover pixel_cover(const Pixel *pixel, int circle)
{
    const Scene *scene = pixel->scene;
    return cover_of(scene->shape[circle], (pixel->x + 0.5) / scene->width,
                    (pixel->y + 0.5) / scene->height);
}

static inline float4 paint_at(const Scene *scene, int circle, float2 center)
{
    return shade(scene->recipe->shading, scene->shape[circle], scene->color[circle], center);
}

float4 pixel_paint(const Pixel *pixel, int circle)
{
    const Scene *scene = pixel->scene;
    return paint_at(scene, circle, pixel_center(pixel->x, pixel->y, scene->width, scene->height));
}

// Adds the circles from nearby[*next] backwards, and stops at one that is on the edge, which it
// leaves at *next. If there is none that can show, *next ends at -1.
static Front add_until_edge(const Pixel *pixel, int *next, Front front)
{
    const Scene *scene = pixel->scene;
    const double x = (pixel->x + 0.5) / scene->width, y = (pixel->y + 0.5) / scene->height;
    const float2 center = pixel_center(pixel->x, pixel->y, scene->width, scene->height);
    for (int at = *next; at >= 0 && front.through > HIDDEN; at--) {
        const int circle = pixel->nearby[at];
        const Cover cover = cover_of(scene->shape[circle], x, y);
        if (cover == COVER_ON_EDGE) {
            *next = at;
            return front;
        }
        if (cover == COVER_YES)
            front = add_behind(front, paint_at(scene, circle, center));
    }
    *next = -1;
    return front;
}

float4 pixel_expected(const Pixel *pixel)
{
    int next = pixel->nearby_count - 1;
    Front front = add_until_edge(pixel, &next, (Front){.through = 1});
    while (next >= 0) {
        front = add_behind(front, pixel_paint(pixel, pixel->nearby[next--]));
        front = add_until_edge(pixel, &next, front);
    }
    return finish(pixel, front);
}

static bool within_reach(double so_far, double through, float actual)
{
    return actual >= so_far - PIXEL_TOLERANCE && actual <= so_far + through + PIXEL_TOLERANCE;
}

// Tries both outcomes of each circle on the edge. Those are rare, the ones too deep to show are
// never reached, and a branch ends as soon as nothing behind could bring it to `actual`.
static bool some_outcome_matches(const Pixel *pixel, int next, Front front, float4 actual)
{
    front = add_until_edge(pixel, &next, front);
    if (next < 0)
        return color_distance(finish(pixel, front), actual) <= PIXEL_TOLERANCE;
    if (!within_reach(front.r, front.through, actual.x) ||
        !within_reach(front.g, front.through, actual.y) ||
        !within_reach(front.b, front.through, actual.z))
        return false;
    const Front drawn = add_behind(front, pixel_paint(pixel, pixel->nearby[next]));
    return some_outcome_matches(pixel, next - 1, drawn, actual) ||
           some_outcome_matches(pixel, next - 1, front, actual);
}

bool pixel_accepts(const Pixel *pixel, float4 actual)
{
    return some_outcome_matches(pixel, pixel->nearby_count - 1, (Front){.through = 1}, actual);
}

float color_distance(float4 a, float4 b)
{
    const float red = fabsf(a.x - b.x), green = fabsf(a.y - b.y), blue = fabsf(a.z - b.z);
    if (isnan(red + green + blue))
        return INFINITY;
    const float larger = red > green ? red : green;
    return larger > blue ? larger : blue;
}
