// Guessing what went wrong: the wrong pixel is held against the blurs that common faults make.
#include "problem.h"

#include <math.h>

// What rounding to a half can do to a pixel, relative to it.
#define COARSE_ROUNDING 0x1p-8

typedef enum {
    NONE,
    SKIPPED,
    ZERO_BEYOND,
    WRAPPED,
    REFLECTED,
    REVERSED,
    SYMMETRIC,
    LAST_TAP_DROPPED,
    NORMALISED,
    FAULTS,
} Fault;

static const char *const descriptions[FAULTS] = {
    [SKIPPED] = "nothing is blurred. Does each pass read what the one before it wrote?",
    [ZERO_BEYOND] = "pixels beyond an edge count as 0. Each must read as the nearest one within.",
    [WRAPPED] = "the image wraps round. Beyond an edge, read the nearest pixel within.",
    [REFLECTED] = "the image is mirrored. Beyond an edge, read the nearest pixel within.",
    [REVERSED] = "the weights run backwards. weights[0] is for the pixel furthest left, or up.",
    [SYMMETRIC] = "both sides get the same weights. They need not be symmetric.",
    [LAST_TAP_DROPPED] = "the last weight is left out. There are 2 * radius + 1.",
    [NORMALISED] = "the sum is divided by that of the weights. Use them as they are.",
};

// One pixel's view along a row or a column.
typedef struct {
    int place; // In the image.
    double weight;
} Tap;

static int place_of(Fault fault, int at, int size)
{
    if (fault == WRAPPED)
        return (at % size + size) % size;
    if (fault == REFLECTED)
        at = at < 0 ? -at : at < size ? at : 2 * (size - 1) - at;
    return blur_clamped(at, size);
}

static Tap tap_of(const LabData *data, Fault fault, int centre, int step, int size)
{
    const int radius = data->plan.sizes[2], at = centre + step;
    const float *weights = data->before[WEIGHTS];
    const int mirrored = fault == REVERSED || (fault == SYMMETRIC && step < 0) ? -step : step;
    double weight = fault == SKIPPED ? step == 0.0 : weights[radius + mirrored], total = 0;
    if ((fault == ZERO_BEYOND && (at < 0 || at >= size)) ||
        (fault == LAST_TAP_DROPPED && step == radius))
        weight = 0;
    for (int i = 0; i <= 2 * radius; i++)
        total += weights[i];
    return (Tap){place_of(fault, at, size), fault == NORMALISED ? weight / total : weight};
}

static bool explains(const LabMismatch *m, Fault across, Fault down, double bound)
{
    const int *sizes = m->data->plan.sizes, radius = sizes[2];
    double sum = 0;
    for (int i = -radius; i <= radius; i++)
        for (int j = -radius; j <= radius; j++) {
            const Tap y = tap_of(m->data, down, (int)m->row, i, sizes[1]);
            const Tap x = tap_of(m->data, across, (int)m->column, j, sizes[0]);
            sum += y.weight * x.weight * lab_input(m->data, IN, y.place, x.place);
        }
    return lab_is_close(m->actual, sum, bound);
}

static bool name_fault(const LabMismatch *m, LabFinding *finding)
{
    const double bound = blur_expect(m->data, m->row, m->column).bound;
    for (Fault fault = SKIPPED; fault < FAULTS; fault++) {
        const bool across = explains(m, fault, NONE, bound), down = explains(m, NONE, fault, bound);
        // In one row or column, either pass may seem to be the one.
        const char *where = across == down ? "" : across ? ", going across," : ", going down,";
        if (across || down || explains(m, fault, fault, bound)) {
            lab_advise(finding, "That is what comes out if%s %s", where, descriptions[fault]);
            return true;
        }
    }
    return false;
}

void blur_advise(LabMismatch *m, LabFinding *finding)
{
    if (m->unwritten)
        lab_advise(finding, m->row || m->column
                                ? "This pixel was never written. Are the tiles rounded up both "
                                  "ways, and does each warp loop over its rows?"
                                : "The output was never written. Does a kernel run, and store?");
    else if (m->actual == 0)
        lab_advise(finding, "It is 0, as if the weights were. Are they copied to constant memory "
                            "before the launch, and is that size in bytes?");
    else if (name_fault(m, finding))
        return;
    else if (lab_is_close(m->actual, m->expected, COARSE_ROUNDING * fabs(m->expected)))
        lab_advise(finding, "No order of summing in floats is off by that much. Is a pixel, a "
                            "weight or a sum rounded to fewer bits?");
    else
        lab_advise(finding, "Some term has the wrong pixel or weight. Is the whole halo loaded "
                            "and blurred across, clamped to the image and not to the tile? Are all "
                            "of this call's weights copied? Try -i point.");
}
