// Part 2 is held against the circuit as it was before balancing, so balancing is checked too.
#include "problem.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Workload *work;
    int batch_words; // Of all the outputs in one batch.
    int first;       // The first wrong word.
    const Word *expected, *actual;
} Mismatch;

static void simulate_batches(const Workload *work, Word *outputs)
{
    const Netlist *netlist = work->netlist;
    const size_t words = (size_t)work->words;
    Word *values = lab_alloc((size_t)netlist->net_count * words, sizeof *values);
    for (int batch = 0; batch < work->batches; batch++) {
        circuit_simulate_on_cpu(work, batch, values);
        for (int i = 0; i < netlist->output_count; i++, outputs += words)
            memcpy(outputs, &values[netlist->outputs[i].net * words], words * sizeof(Word));
    }
    free(values);
}

// Names the first path that is too short, if the student's code was given one.
static bool blame_short_path(const Netlist *given, LabFinding *finding)
{
    int *levels = netlist_levels(given);
    for (int net = given->input_count; net < given->net_count && !finding->fix[0]; net++)
        for (int k = 0; k < given->nodes[net].arity && !finding->fix[0]; k++) {
            const int fanin = given->nodes[net].fanin[k];
            if (levels[fanin] < levels[net] - 1)
                lab_advise(finding,
                           "The circuit is unbalanced: net %d (level %d) reads net %d (level %d). "
                           "When it works on batch b, that net already holds batch b + %d.",
                           net, levels[net], fanin, levels[fanin], levels[net] - 1 - levels[fanin]);
        }
    for (int i = 0; i < given->output_count && !finding->fix[0]; i++) {
        const int level = levels[given->outputs[i].net];
        if (level < given->depth)
            lab_advise(finding,
                       "The circuit is unbalanced: output %d is at level %d of %d. When batch b "
                       "is collected, that output already holds batch b + %d.",
                       i, level, given->depth, given->depth - level);
    }
    free(levels);
    return finding->fix[0];
}

// Another batch whose right outputs are what this batch holds, or -1.
static int batch_held_by(const Mismatch *m, int batch)
{
    const size_t bytes = (size_t)m->batch_words * sizeof(Word);
    for (int other = 0; other < m->work->batches; other++)
        if (other != batch && memcmp(&m->actual[batch * m->batch_words],
                                     &m->expected[other * m->batch_words], bytes) == 0)
            return other;
    return -1;
}

static bool name_shift(const Mismatch *m, LabFinding *finding)
{
    // Collecting too early leaves the first batches with junk, so look at the last one too.
    const int suspects[] = {m->first / m->batch_words, m->work->batches - 1};
    for (int i = 0; i < LAB_COUNT(suspects); i++) {
        const int held = batch_held_by(m, suspects[i]);
        if (held < 0)
            continue;
        lab_advise(finding,
                   "Batch %d holds the outputs of batch %d, so it is collected too %s. How many "
                   "steps after it enters is a batch at the top, and in which buffer?",
                   suspects[i], held, held < suspects[i] ? "early" : "late");
        return true;
    }
    return false;
}

static void name_pattern(const Mismatch *m, LabFinding *finding)
{
    if (m->work->given == m->work->netlist && blame_short_path(m->work->given, finding))
        return;
    if (name_shift(m, finding))
        return;
    if (m->actual[m->first] != CIRCUIT_POISON_WORD)
        lab_advise(finding, "If part 1 is right, trace one batch: each step must read one buffer "
                            "and write the other, and then they change places.");
    else if (m->first % m->batch_words)
        lab_advise(finding, "This word was never written, though the batch's first was. Do the "
                            "launches cover every output and every word?");
    else if (m->first > 0)
        lab_advise(finding, "This batch was never written. After the last batch goes in, the "
                            "pipeline needs more steps to drain.");
    else
        lab_advise(finding, "The first batch was never written, or was collected before it reached "
                            "the top. The pipeline needs more steps than there are batches, and "
                            "must collect from the buffer that was written last.");
}

static void report(const Mismatch *m, LabVerdict *verdict)
{
    const Workload *work = m->work;
    const int count = work->batches * m->batch_words;
    int wrong = 0;
    for (int at = m->first; at < count; at++)
        wrong += m->actual[at] != m->expected[at];
    lab_point_at(&m->actual[m->first]);
    LabFinding *finding = lab_wrong_answer(
        verdict, "simulate_pipeline: word %d of output %d in batch %d is wrong",
        m->first % work->words, m->first % m->batch_words / work->words, m->first / m->batch_words);
    lab_detail(finding, "expected  %016llx\nactual    %016llx\n", m->expected[m->first],
               m->actual[m->first]);
    lab_detail(finding, "Wrong words: %d of %d (batches %d, depth %d).\n", wrong, count,
               work->batches, work->given->depth);
    name_pattern(m, finding);
}

void circuit_judge_pipeline(const Workload *work, const Word *actual, LabVerdict *verdict)
{
    const int batch_words = work->netlist->output_count * work->words;
    const int count = work->batches * batch_words;
    Word *expected = lab_alloc((size_t)count, sizeof *expected);
    simulate_batches(work, expected);
    int at = 0;
    while (at < count && actual[at] == expected[at])
        at++;
    if (at < count)
        report(&(Mismatch){work, batch_words, at, expected, actual}, verdict);
    free(expected);
}
