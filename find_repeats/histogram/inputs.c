#include "problem.h"

#include "harness/kit/parallel.h"

#include <math.h>
#include <string.h>

enum { RUN_LENGTH = 37 }; // So that runs begin anywhere within a word and within a warp.

typedef struct {
    const LabData *data;
    unsigned char value_of[BINS]; // For each random byte.
} Drawing;

// One number makes eight bytes. Parts begin at multiples of eight.
static void draw_part(size_t begin, size_t end, void *context)
{
    const Drawing *drawing = context;
    unsigned char *in = drawing->data->before[IN];
    for (size_t first = begin; first < end; first += sizeof(uint64_t)) {
        uint64_t bits = lab_random(drawing->data->seed, first / sizeof bits);
        for (size_t i = first; i < first + sizeof bits && i < end; i++, bits >>= 8)
            in[i] = drawing->value_of[bits % BINS];
    }
}

// A byte is 256 u^power, for u uniform from 0 to 1.
static void draw(const LabData *data, int power)
{
    Drawing drawing = {.data = data};
    for (int byte = 0; byte < BINS; byte++)
        drawing.value_of[byte] = (unsigned char)(BINS * pow((byte + 0.5) / BINS, power));
    lab_parallel((size_t)data->plan.sizes[0], LAB_GRAIN, draw_part, &drawing);
}

static double patterned(const LabData *data, size_t i)
{
    static const unsigned char example[] = {2, 0, 2, 3, 2, 0, 1, 2};
    switch (data->kind) {
    case RUNS: return (double)(lab_random(data->seed, i / RUN_LENGTH) % BINS);
    case RAMP: return (double)(i % BINS);
    default: return example[i % sizeof example];
    }
}

void histogram_make_inputs(const LabData *data)
{
    switch (data->kind) {
    case RANDOM: draw(data, 1); break;
    case SKEWED: draw(data, 8); break;
    case CONSTANT:
        memset(data->before[IN], (int)(lab_random(data->seed, 0) % BINS),
               (size_t)data->plan.sizes[0]);
        break;
    default: lab_fill(data, IN, patterned);
    }
}
