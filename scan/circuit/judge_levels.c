// Part 1 hands back every net, so the lowest wrong one is where the fault is: all that it reads
// is right.
#include "problem.h"

#include <stdlib.h>

typedef struct {
    const Workload *work;
    int net, word, level; // The first wrong word.
    const Node *node;
    Word fanins[MAX_ARITY];
    Word expected, actual;
} Mismatch;

// The row of the table that one pattern selects.
static int row_of(const Mismatch *m, int pattern)
{
    int row = 0;
    for (int k = 0; k < m->node->arity; k++)
        row |= (int)(m->fanins[k] >> pattern & 1) << k;
    return row;
}

static bool read_fanins_in_reverse(const Mismatch *m)
{
    Word fanins[MAX_ARITY];
    for (int k = 0; k < m->node->arity; k++)
        fanins[k] = m->fanins[m->node->arity - 1 - k];
    return circuit_evaluate_on_cpu(m->node, fanins) == m->actual;
}

static bool read_unwritten_fanins(const Mismatch *m)
{
    for (int unwritten = 1; unwritten < 1 << m->node->arity; unwritten++) {
        Word fanins[MAX_ARITY];
        for (int k = 0; k < m->node->arity; k++) {
            const bool is_node = m->node->fanin[k] >= m->work->netlist->input_count;
            fanins[k] = is_node && unwritten >> k & 1 ? CIRCUIT_POISON_WORD : m->fanins[k];
        }
        if (circuit_evaluate_on_cpu(m->node, fanins) == m->actual)
            return true;
    }
    return false;
}

static bool only_upper_rows_are_wrong(const Mismatch *m)
{
    const Word wrong = m->expected ^ m->actual;
    for (int pattern = 0; pattern < 64; pattern++)
        if (wrong >> pattern & 1 && row_of(m, pattern) < MAX_ROWS / 2)
            return false;
    return true;
}

static const char *hint_for_unwritten(const Mismatch *m)
{
    const Netlist *netlist = m->work->netlist;
    if (m->word > 0)
        return "The tail of this net was never written. Are there enough blocks for all the words?";
    if (m->net > netlist->level_start[m->level])
        return "This net was never written, though others of its level were. Does the launch "
               "cover the whole level, constants too?";
    return m->level > 1 && m->level == netlist->depth
               ? "The last level was never written. The levels run from 1 to depth, both included."
               : "This net was never written. Is its level launched, and does the kernel store?";
}

static const char *hint_for(const Mismatch *m)
{
    const Word expected = m->expected, actual = m->actual;
    if (actual == CIRCUIT_POISON_WORD)
        return hint_for_unwritten(m);
    if (m->node->arity == 0)
        return "A constant has one row, and its value is that row in all 64 bits.";
    if (actual == 0 || actual == ~0ull)
        return "All 64 patterns got the same value. Does the result depend on the fan-ins?";
    if (actual == (expected & 1))
        return "Only pattern 0 has a value. A row's bit must be spread over the whole word.";
    if ((uint32_t)actual == (uint32_t)expected)
        return "The lower 32 patterns are right. Does a word pass through an int?";
    if (read_fanins_in_reverse(m))
        return "This is the table read with its fan-ins in reverse order. Fan-in 0 is the lowest "
               "bit of the row number.";
    if (read_unwritten_fanins(m))
        return "A fan-in was read before it was written. Only the end of a launch makes one "
               "block's results ready for another.";
    if (only_upper_rows_are_wrong(m))
        return "Only rows 32 to 63 are wrong. Does the table, or a shift, pass through an int?";
    return "Work this pattern out by hand. If -w 1 is right and -w 2 is not, look for scratch that "
           "threads share. If -w 64 is right and -w 1 is not, do spare threads leave too soon?";
}

static void report(const Mismatch *m, LabVerdict *verdict)
{
    const Word expected = m->expected, actual = m->actual;
    LabFinding *finding =
        lab_wrong_answer(verdict, "simulate_levels: word %d of net %d (level %d) is wrong", m->word,
                         m->net, m->level);
    lab_detail(finding, "table     0x%llx, arity %d\n", m->node->table, m->node->arity);
    for (int k = 0; k < m->node->arity; k++)
        lab_detail(finding, "fan-in %d  %016llx  (net %d)\n", k, m->fanins[k], m->node->fanin[k]);
    lab_detail(finding, "expected  %016llx\nactual    %016llx\n", expected, actual);
    if (actual != CIRCUIT_POISON_WORD) {
        const int pattern = __builtin_ctzll(expected ^ actual);
        lab_detail(finding, "%*s\nIn bit %d the fan-ins spell row %d, which holds %d.\n",
                   26 - pattern / 4, "^", pattern, row_of(m, pattern),
                   (int)(expected >> pattern & 1));
    }
    lab_advise(finding, "%s", hint_for(m));
}

static void explain(const Workload *work, int at, const Word *expected, const Word *actual,
                    LabVerdict *verdict)
{
    const int words = work->words;
    Mismatch m = {.work = work, .net = at / words, .word = at % words};
    lab_point_at(&actual[at]);
    if (m.net < work->netlist->input_count) {
        LabFinding *finding = lab_wrong_answer(
            verdict, "simulate_levels: word %d of net %d, an input, was changed", m.word, m.net);
        lab_advise(finding, "Level 0 is given and has no nodes. The first launch is for level 1.");
        return;
    }
    while (work->netlist->level_start[m.level + 1] <= m.net)
        m.level++;
    m.node = &work->netlist->nodes[m.net];
    for (int k = 0; k < m.node->arity; k++)
        m.fanins[k] = expected[m.node->fanin[k] * words + m.word];
    m.expected = expected[at];
    m.actual = actual[at];
    report(&m, verdict);
}

void circuit_judge_levels(const Workload *work, const Word *actual, LabVerdict *verdict)
{
    const int count = work->netlist->net_count * work->words;
    Word *expected = lab_alloc((size_t)count, sizeof *expected);
    circuit_simulate_on_cpu(work, 0, expected);
    int at = 0;
    while (at < count && actual[at] == expected[at])
        at++;
    if (at < count)
        explain(work, at, expected, actual, verdict);
    free(expected);
}
