// The last three steps move elements into lists. Which lanes happened to be grouped decides the
// order in the filter and the split, so those are judged by what they hold alone.
#include "problem.h"

#include "harness/kit/cells.h"

#include <stdlib.h>

typedef struct {
    int value, count;
} Tally;

static Tally *tally_of(Tally *tallies, int value)
{
    return &tallies[(value % GROUPS_VALUES + GROUPS_VALUES) % GROUPS_VALUES];
}

// The first of `actual` that is not among `expected`, or is there less often; `count` if none.
static int first_stranger(const int *expected, const int *actual, int count)
{
    Tally *tallies = lab_alloc(GROUPS_VALUES, sizeof *tallies);
    for (int i = 0; i < count; i++) {
        Tally *tally = tally_of(tallies, expected[i]);
        *tally = (Tally){expected[i], tally->count + 1};
    }
    int i = 0;
    for (; i < count; i++) {
        Tally *tally = tally_of(tallies, actual[i]);
        if (tally->value != actual[i] || tally->count-- == 0)
            break;
    }
    free(tallies);
    return i;
}

static const char *why_count_is_wrong(Selection selection, int count, int expected)
{
    if (count == 0)
        return "Nothing was counted. Does any thread reach the counter? The leader is rank 0 of "
               "the group, which need not be lane 0 of the warp.";
    if (selection != POSITIVE)
        return "Each group's leader adds that group's size to that group's counter. Mind that "
               "-3 % 2 is -1.";
    return count > expected ? "Too many: only one member adds, only for those who keep an "
                              "element, and 0 is not positive."
                            : "Too few: the leader adds for its whole group. Is the leader rank 0 "
                              "of the group, rather than lane 0 of the warp?";
}

static void report_stranger(const int *input, int n, GroupsList list, int at, LabVerdict *verdict)
{
    LabFinding *finding;
    lab_point_at(&list.values[at]);
    if (list.values[at] == LAB_POISON_INT) {
        finding = lab_wrong_answer(verdict, "of %d elements: %s[%d] of %d was never written", n,
                                   list.name, at, list.count);
        lab_advise(finding,
                   "The count is right, so two threads took one slot or none stored. Does "
                   "each member get the leader's slot, and add its own rank in the group?");
    } else {
        finding = lab_wrong_answer(verdict,
                                   "of %d elements: %s[%d] is %d, which does not belong there, or "
                                   "not this often",
                                   n, list.name, at, list.values[at]);
        lab_advise(finding, "Store the element itself, in the list whose counter gave the slot.");
    }
    lab_show_cells(finding, &(LabRow){"input", input, n}, 1, at);
    lab_show_cells(finding, &(LabRow){list.name, list.values, list.count}, 1, at);
}

bool groups_judge_selection(const int *input, int n, Selection selection, GroupsList list,
                            LabVerdict *verdict)
{
    int *expected = lab_alloc((size_t)n, sizeof *expected);
    const int count = select_on_cpu(input, n, selection, expected);
    const int stranger = first_stranger(expected, list.values, count);
    free(expected);
    if (list.count != count) {
        LabFinding *finding =
            lab_wrong_answer(verdict, "of %d elements: the count of %s is %d, expected %d", n,
                             list.name, list.count, count);
        lab_show_cells(finding, &(LabRow){"input", input, n}, 1, n - 1);
        lab_advise(finding, "%s", why_count_is_wrong(selection, list.count, count));
    } else if (stranger < count) {
        report_stranger(input, n, list, stranger, verdict);
    }
    return list.count == count && stranger == count;
}

static const char *why_partition_is_wrong(const int *expected, const int *actual, int n, int evens,
                                          int first)
{
    if (actual[first] == LAB_POISON_INT)
        return "This cell was never written. Does every element get a slot of its own?";
    if (first_stranger(expected, actual, n) < n)
        return "Some element is lost or doubled. Its slot counts those of its kind before it: in "
               "earlier stretches, in earlier rounds, and at lower ranks.";
    if (first_stranger(expected, actual, evens) < evens)
        return "Every element is there, but the evens do not all come first.";
    return "Partitioned, but not stable. Slots from an atomic come in the order of arrival; slots "
           "from a scan come in the order of the input.";
}

bool groups_judge_partition(const int *input, int n, GroupsList list, LabVerdict *verdict)
{
    int *expected = lab_alloc((size_t)n, sizeof *expected);
    const int evens = select_on_cpu(input, n, EVEN, expected);
    select_on_cpu(input, n, ODD, expected + evens);
    const int first = lab_first_difference(expected, list.values, n);
    if (first < n) {
        lab_point_at(&list.values[first]);
        LabFinding *finding = lab_wrong_answer(verdict, "partition of %d: output[%d] should be %d",
                                               n, first, expected[first]);
        const LabRow rows[] = {
            {"input", input, n}, {"expected", expected, n}, {"actual", list.values, n}};
        lab_show_cells(finding, rows, LAB_COUNT(rows), first);
        lab_advise(finding, "%s", why_partition_is_wrong(expected, list.values, n, evens, first));
    } else if (list.count != evens) {
        LabFinding *finding = lab_wrong_answer(verdict, "partition of %d: returned %d, expected %d",
                                               n, list.count, evens);
        lab_advise(finding, "The output is right. Return how many elements are even.");
    }
    free(expected);
    return first == n && list.count == evens;
}
