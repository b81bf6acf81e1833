// Guessing what went wrong, from what all the bins hold together.
#include "problem.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const unsigned char *in;
    uint64_t n;
    const unsigned *actual, *expected;
    uint64_t total; // Of the actual bins.
    int wrong;      // How many of them are.
    int first;      // The first of those.
    int kind;
} Bins;

static bool are_the_first_bytes(const Bins *bins)
{
    unsigned of_first[BINS];
    histogram_count(bins->in, bins->total, of_first);
    return memcmp(of_first, bins->actual, sizeof of_first) == 0;
}

static void name_shortfall(const Bins *bins, LabFinding *finding)
{
    const unsigned actual = bins->actual[bins->first], expected = bins->expected[bins->first];
    const unsigned missing = expected - actual;
    if (bins->wrong == 1 && missing % 256 == 0)
        lab_advise(finding,
                   "This bin lacks %u, so some counter may have gone round. Does a private one "
                   "have only %d bits?",
                   missing, missing % 65536 ? 8 : 16);
    else if (bins->total == 0)
        lab_advise(finding, "Nothing was counted. Is the grid's size rounded up, and who counts "
                            "the bytes after the last whole chunk?");
    else if (bins->kind != CONSTANT && are_the_first_bytes(bins))
        lab_advise(finding,
                   "These are the counts of only the first %" PRIu64 " of the %" PRIu64 " bytes. "
                   "Which thread counts in[%" PRIu64 "], and do its counts reach the bins?",
                   bins->total, bins->n, bins->total);
    else
        lab_advise(finding,
                   "The bins add up to %" PRIu64 ", not %" PRIu64 ", so counts are lost. Has "
                   "every byte a thread? Is each addition atomic, and does a block add to the "
                   "caller's bins, not store over them?",
                   bins->total, bins->n);
}

static void name_excess(const Bins *bins, LabFinding *finding)
{
    if (bins->wrong == 1 && bins->first == 0)
        lab_advise(finding, "Only bin 0 has too many. Do threads past the end count a 0 that "
                            "stands in for a byte?");
    else
        lab_advise(finding,
                   "The bins add up to %" PRIu64 ", not %" PRIu64 ", so some bytes count twice. Do "
                   "two threads' shares overlap, or are counts left from before?",
                   bins->total, bins->n);
}

void histogram_advise(LabMismatch *mismatch, LabFinding *finding)
{
    const LabData *data = mismatch->data;
    Bins bins = {data->before[IN],        (uint64_t)data->plan.sizes[0],  data->after[COUNTS],
                 mismatch->answer->cells, .first = (int)mismatch->column, .kind = data->kind};
    int on_poison = 0, unwritten = 0;
    for (int bin = 0; bin < BINS; bin++) {
        bins.total += bins.actual[bin];
        bins.wrong += bins.actual[bin] != bins.expected[bin];
        unwritten += lab_cell_is_unwritten(LAB_UNSIGNED, bins.actual, (size_t)bin);
        on_poison += bins.actual[bin] - (unsigned)LAB_POISON_INT <= bins.n;
    }
    mismatch->shows_table = bins.n != BINS; // It would set the input's bytes beside the bins.
    if (unwritten == BINS)
        lab_advise(finding, "No bin was written. Does a kernel run, and store?");
    else if (on_poison)
        lab_advise(finding,
                   "%d of the bins were never cleared: they start as anything, and the empty ones "
                   "must end as 0. cudaMemset counts bytes, not bins.",
                   on_poison);
    else if (bins.total < bins.n)
        name_shortfall(&bins, finding);
    else if (bins.total > bins.n)
        name_excess(&bins, finding);
    else
        lab_advise(finding, "The total is right, but some bytes are in the wrong bins. Is each "
                            "byte of a word shifted down and masked, as an unsigned value?");
}
