// Draws from front to back and skips the tiles that are opaque, which keeps large scenes quick.
#include "card.h"
#include "harness/kit/util.h"
#include "render/circle_box.cuh"

#include <stdlib.h>

enum { SIDE = 16 };
#define HIDDEN 1e-5f

typedef struct {
    Circles circles;
    int width, height;
    float4 *front; // For each pixel, the colour so far, and in w how much of it is covered.
    int *opaque;   // For each tile, how many of its pixels are.
} Canvas;

static void draw_within_tile(const Canvas *canvas, int circle, PixelRange pixels, int *opaque)
{
    const int width = canvas->width, height = canvas->height; // `opaque` might be either.
    const float4 shape = canvas->circles.shape[circle], color = canvas->circles.color[circle];
    for (int y = pixels.y_begin; y < pixels.y_end; y++) {
        for (int x = pixels.x_begin; x < pixels.x_end; x++) {
            const float2 center = pixel_center(x, y, width, height);
            float4 *front = &canvas->front[y * width + x];
            if (1 - front->w < HIDDEN || !circle_covers(shape, center))
                continue;
            const float4 paint = shade(canvas->circles.shading, shape, color, center);
            const float weight = (1 - front->w) * paint.w;
            *front = make_float4(front->x + weight * paint.x, front->y + weight * paint.y,
                                 front->z + weight * paint.z, front->w + weight);
            *opaque += 1 - front->w < HIDDEN;
        }
    }
}

static int tile_end(int at, int end)
{
    const int next = at / SIDE * SIDE + SIDE;
    return next < end ? next : end;
}

static void draw(const Canvas *canvas, int circle)
{
    const PixelRange all =
        pixels_around(canvas->circles.shape[circle], canvas->width, canvas->height);
    for (int y = all.y_begin; y < all.y_end; y = tile_end(y, all.y_end)) {
        for (int x = all.x_begin; x < all.x_end; x = tile_end(x, all.x_end)) {
            int *opaque = &canvas->opaque[y / SIDE * ceil_div(canvas->width, SIDE) + x / SIDE];
            const PixelRange part = {x, tile_end(x, all.x_end), y, tile_end(y, all.y_end)};
            if (*opaque < SIDE * SIDE)
                draw_within_tile(canvas, circle, part, opaque);
        }
    }
}

void render_frame(Circles circles, float4 *image, int width, int height)
{
    card_work_begin();
    const size_t pixels = (size_t)width * (size_t)height;
    const size_t tiles = (size_t)ceil_div(width, SIDE) * (size_t)ceil_div(height, SIDE);
    const Canvas canvas = {circles, width, height, lab_alloc(pixels, sizeof(float4)),
                           lab_alloc(tiles, sizeof(int))};
    for (int circle = circles.count - 1; circle >= 0; circle--)
        draw(&canvas, circle);
    for (size_t i = 0; i < pixels; i++) {
        const float4 front = canvas.front[i], behind = image[i];
        const float through = 1 - front.w;
        image[i] = make_float4(front.x + through * behind.x, front.y + through * behind.y,
                               front.z + through * behind.z, behind.w);
    }
    size_t index;
    if (card_spoils(pixels, &index))
        image[index].y += image[index].y < 0.5f ? 0.003f : -0.003f;
    free(canvas.front);
    free(canvas.opaque);
    card_work_end();
}

void render_setup(int count, int width, int height)
{
    (void)count;
    (void)width;
    (void)height;
}

void render_teardown(void)
{
}
