// Guessing what went wrong, from which of the cells a wrong sum is the sum of.
#include "problem.h"

#include <math.h>

enum { WARP = 32, MOST_THREADS = 1024, SHOWN_CELLS = 8 };

static bool matches(const WrongSum *sum, double guess)
{
    return lab_is_close(sum->actual, guess, sum->bound);
}

static void show_input(const WrongSum *sum, LabFinding *finding)
{
    lab_detail(finding, "input");
    for (int i = 0; i < sum->n && i < SHOWN_CELLS; i++)
        lab_detail(finding, "  %.9g", sum->in[i]);
    lab_detail(finding, sum->n > SHOWN_CELLS ? "  ...\n" : "\n");
    if (isfinite(sum->actual) && sum->bound > 0)
        lab_detail(finding, "It is off by %.3g, and rounding explains at most %.3g.\n",
                   fabs(sum->actual - sum->expected), sum->bound);
    else if (isfinite(sum->actual))
        lab_detail(finding, "It is off by %.9g. No order of adding these floats rounds at all.\n",
                   fabs(sum->actual - sum->expected));
}

// Only the cuts that a grid is likely to make are tried, since any other may match by chance.
static bool name_cut(const WrongSum *sum, LabFinding *finding)
{
    double before = 0;
    for (int cut = 1; cut < sum->n; cut++) {
        before += sum->in[cut - 1];
        if (cut % WARP != 0 && cut != nextPow2(cut) && cut != sum->n - 1)
            continue;
        if (matches(sum, before)) {
            lab_advise(finding,
                       "That is the sum of only the first %d of the %d. Which thread loads "
                       "in[%d], and does its sum reach its warp's, its block's and the grid's?",
                       cut, sum->n, cut);
            return true;
        }
        if (matches(sum, sum->expected - before)) {
            lab_advise(finding,
                       "That is the sum of only in[%d] onwards. Does a later warp or block store "
                       "its sum over an earlier one's, where it should add to it?",
                       cut);
            return true;
        }
    }
    return false;
}

static bool name_multiple(const WrongSum *sum, LabFinding *finding)
{
    const double times = round(sum->actual / sum->expected);
    if (!(times >= 2 && times <= MOST_THREADS && matches(sum, times * sum->expected)))
        return false;
    lab_advise(finding,
               "That is %.0f times the sum. Do several threads each add a total that only one "
               "should, or load the same element?",
               times);
    return true;
}

static void name_cause(const WrongSum *sum, LabFinding *finding)
{
    const double error = fabs(sum->actual - sum->expected);
    if (isnan(sum->actual))
        lab_advise(finding, "*sum starts as NaN here, so it was never written, or was added to "
                            "without being cleared. If one block writes it, does that happen in "
                            "every call?");
    else if (isinf(sum->actual) || (sum->actual == 0 && sum->size < 0x1p-24))
        lab_advise(finding, "The sum has left the range of some type that is narrower than a "
                            "float. Keep every partial sum in a float.");
    else if (sum->actual == 0)
        lab_advise(finding, "Nothing was added. Is the grid's size rounded up, and does the "
                            "thread that stores hold the total?");
    else if (sum->kind == ONES && sum->actual < sum->expected)
        lab_advise(finding, "Some of the ones are missing. Does each thread loop over its share, "
                            "and is every warp's and block's sum added, not stored over another?");
    else if (name_cut(sum, finding) || name_multiple(sum, finding))
        return;
    else if (error < 0x1p-7 * sum->size)
        lab_advise(finding, "That is close. Either a few elements are dropped or added twice, or "
                            "a partial sum passes through something narrower than a float, such "
                            "as a half or an int.");
    else
        lab_advise(finding, "Some elements are dropped or added twice. With `-i ones` the sum "
                            "counts how many went in.");
}

void reduce_advise(const WrongSum *sum, LabFinding *finding)
{
    show_input(sum, finding);
    name_cause(sum, finding);
}
