// Showing wrong indices, and guessing what went wrong from how they are wrong.
#include "problem.h"

#include <stdlib.h>

static int compare_ints(const void *left, const void *right)
{
    const int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static bool is_reordering(const Mismatch *m)
{
    const int count = m->expected.count;
    int *sorted = lab_alloc((size_t)count, sizeof *sorted);
    for (int i = 0; i < count; i++)
        sorted[i] = m->actual.values[i];
    qsort(sorted, (size_t)count, sizeof *sorted, compare_ints);
    const bool same = lab_first_difference(m->expected.values, sorted, count) == count;
    free(sorted);
    return same;
}

static const char *why_indices_are_wrong(const Mismatch *m)
{
    const int expected = m->expected.values[m->first], actual = m->actual.values[m->first];
    if (actual == LAB_POISON_INT)
        return "this one was never written. Does the scatter run, and write to `output`?";
    if (is_reordering(m))
        return "they are out of order. Each index goes to the slot that the scan gives it.";
    if (actual == expected + 1)
        return "this one is one too high. A repeat is named by the first of its two elements.";
    if (actual == m->input.values[expected])
        return "this is the repeated value, where its index belongs.";
    return "does the scatter write each flagged i to its slot of `output`?";
}

static const char *why_count_is_wrong(const Mismatch *m)
{
    const bool has_extra = m->first == m->expected.count && m->first < m->actual.count;
    if (has_extra && m->actual.values[m->first] == m->input.count - 1)
        return "The last element was compared with the padding. It has no successor.";
    if (m->first < m->expected.count && (m->expected.values[m->first] + 1) % 32 == 0)
        return "The first repeat that is lost lies across a warp or block boundary.";
    return "Check the flags, then their scan (does `make check` pass in scan/?), then which slot "
           "the count is read from.";
}

void repeats_report(const Mismatch *m, LabVerdict *verdict)
{
    const int n = m->input.count, count = m->expected.count;
    LabFinding *finding;
    if (m->first < m->actual.count)
        lab_point_at(&m->actual.values[m->first]);
    if (m->returned == count && m->actual.count == count) {
        finding =
            lab_wrong_answer(verdict, "find_repeats of %d: output[%d] is %d, expected %d", n,
                             m->first, m->actual.values[m->first], m->expected.values[m->first]);
        lab_advise(finding, "Right count with wrong indices: %s", why_indices_are_wrong(m));
    } else {
        finding = lab_wrong_answer(verdict, "find_repeats of %d: returned %d, expected %d", n,
                                   m->returned, count);
        lab_advise(finding, "%s", why_count_is_wrong(m));
    }
    lab_show_cells(finding, &m->input, 1, m->first < count ? m->expected.values[m->first] : n - 1);
    if (count > 0 || m->actual.count > 0)
        lab_show_cells(finding, (LabRow[]){m->expected, m->actual}, 2, m->first);
}
