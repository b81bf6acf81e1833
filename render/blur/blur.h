// The contract of the blur lab.
#ifndef BLUR_H
#define BLUR_H

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_RADIUS = 8 };

// Sets out[y][x] to the sum of weights[radius + i] * weights[radius + j] * in[y + i][x + j], over
// i and j from -radius to radius. A pixel beyond an edge reads as the nearest one within it.
//
// All are device pointers from cudaMalloc. The images are distinct, and lie row after row with no
// padding. width and height are from 1 to 65,535, width * height < 2^31, and the radius is from 1
// to MAX_RADIUS. The 2 * radius + 1 weights need not be symmetric, nor add up to 1. They and `in`
// stay unchanged. A pixel's terms may be grouped and added in any order, in floats or better.
// You may keep scratch memory between calls. Work may still be queued when you return, so long as
// the default stream waits for it.
void blur(const float *in, int width, int height, const float *weights, int radius, float *out);

#ifdef __cplusplus
}
#endif

#endif
