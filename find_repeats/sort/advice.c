// Guessing what went wrong, from the order that the keys do have, or from those that are lost.
#include "problem.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_BITS = 32, SHOWN_KEYS = 8, TELLING_FROM_KEYS = 8 };

typedef struct {
    int n;
    const unsigned *in, *actual, *expected;
    const unsigned *actual_sorted;
} Keys;

static int compare_keys(const void *a, const void *b)
{
    const unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

static unsigned *sorted_copy(const unsigned *keys, int n)
{
    unsigned *copy = memcpy(lab_alloc((size_t)n, sizeof *copy), keys, n * sizeof *copy);
    qsort(copy, (size_t)n, sizeof *copy, compare_keys);
    return copy;
}

static int first_difference(const unsigned *a, const unsigned *b, int n)
{
    return lab_first_difference((const int *)a, (const int *)b, n);
}

// Whether the output rises, once these bits are flipped and only those of the mask are kept.
static bool rises_by(const Keys *keys, unsigned mask, unsigned flipped)
{
    for (int i = 1; i < keys->n; i++)
        if (((keys->actual[i] ^ flipped) & mask) < ((keys->actual[i - 1] ^ flipped) & mask))
            return false;
    return true;
}

// The most bits, from the lowest or from the highest, by which the output is in order; or 0.
static int ordered_bits(const Keys *keys, bool lowest)
{
    int bits = KEY_BITS - 1;
    while (bits > 0 &&
           !rises_by(keys, lowest ? ~0u >> (KEY_BITS - bits) : ~0u << (KEY_BITS - bits), 0))
        bits--;
    return bits;
}

static void name_order(const Keys *keys, LabFinding *finding)
{
    const int low = ordered_bits(keys, true), high = ordered_bits(keys, false);
    lab_advise(finding, "All the keys are there, ");
    if (keys->n < TELLING_FROM_KEYS)
        lab_advise(finding, "but out of order. Follow them through each pass by hand.");
    else if (first_difference(keys->in, keys->actual, keys->n) == keys->n)
        lab_advise(finding, "in the input's order. Does each pass read what the one before wrote?");
    else if (rises_by(keys, ~0u, ~0u))
        lab_advise(finding, "in falling order. The smaller digit goes first.");
    else if (rises_by(keys, ~0u, 1u << (KEY_BITS - 1)))
        lab_advise(finding, "in the order of signed numbers. The keys are unsigned.");
    else if (low > 0)
        lab_advise(finding,
                   "in order by only their lowest %d bits. Do the passes go from the lowest digit "
                   "through all 32 bits, and does the last one write to `out`?",
                   low);
    else if (high > 0)
        lab_advise(finding,
                   "in order by only their highest %d bits. Each pass must read what the one "
                   "before wrote, and be stable: keys with equal digits keep their order. Slots "
                   "from atomicAdd come in any order.",
                   high);
    else
        lab_advise(finding, "but in no order. Are the counts laid out digit by digit, and within "
                            "a digit tile by tile, when they are scanned?");
}

static void name_loss(const Keys *keys, LabFinding *finding)
{
    int unwritten = 0;
    for (int i = 0; i < keys->n; i++)
        unwritten += lab_cell_is_unwritten(LAB_UNSIGNED, keys->actual, (size_t)i);
    int lost = 0; // The least key that the output has too few of.
    for (int other = 0; other < keys->n && keys->actual_sorted[other] <= keys->expected[lost];
         other++)
        lost += keys->actual_sorted[other] == keys->expected[lost];
    if (unwritten == keys->n)
        lab_advise(finding, "The output was never written. Does the last pass write to `out`?");
    else if (unwritten)
        lab_advise(finding,
                   "%d of the %d places were never written. Do two keys get the same place, or "
                   "does the last tile have no block?",
                   unwritten, keys->n);
    else
        lab_advise(finding,
                   "The key 0x%08x is lost, and another has taken its place. Do two keys get the "
                   "same place? If you fill up the last tile, is it with the greatest key, and is "
                   "each pass stable, so that the filling stays last?",
                   keys->expected[lost]);
}

// In hexadecimal, where a byte's digit can be seen.
static void show_keys(const Keys *keys, int wrong, LabFinding *finding)
{
    const int wanted = (wrong < 2 ? 0 : wrong - 2) + SHOWN_KEYS;
    const int end = wanted < keys->n ? wanted : keys->n;
    const int begin = end < SHOWN_KEYS ? 0 : end - SHOWN_KEYS;
    lab_detail(finding, "index   ");
    for (int i = begin; i < end; i++)
        lab_detail(finding, "%10d", i);
    lab_detail(finding, "\nexpected");
    for (int i = begin; i < end; i++)
        lab_detail(finding, "  %08x", keys->expected[i]);
    lab_detail(finding, "\nactual  ");
    for (int i = begin; i < end; i++)
        if (lab_cell_is_unwritten(LAB_UNSIGNED, keys->actual, (size_t)i))
            lab_detail(finding, "%10s", "?");
        else
            lab_detail(finding, "  %08x", keys->actual[i]);
    lab_detail(finding, "\n");
}

void sort_report(const LabData *data, LabVerdict *verdict)
{
    const int n = data->plan.sizes[0];
    unsigned *expected = sorted_copy(data->before[IN], n);
    unsigned *actual_sorted = sorted_copy(data->after[OUT], n);
    const Keys keys = {n, data->before[IN], data->after[OUT], expected, actual_sorted};
    const int first = first_difference(expected, keys.actual, n), wrong = first < n ? first : 0;
    char actual[16] = "unwritten";
    if (!lab_cell_is_unwritten(LAB_UNSIGNED, keys.actual, (size_t)wrong))
        snprintf(actual, sizeof actual, "0x%08x", keys.actual[wrong]);
    LabFinding *finding = lab_wrong_answer(verdict, "%s: out[%d] is %s, expected 0x%08x",
                                           data->plan.title, wrong, actual, expected[wrong]);
    lab_point_at(&keys.actual[wrong]);
    show_keys(&keys, wrong, finding);
    if (first_difference(expected, actual_sorted, n) == n)
        name_order(&keys, finding);
    else
        name_loss(&keys, finding);
    free(expected);
    free(actual_sorted);
}
