#include "harness/judge/shrink.h"

#include "harness/kit/options.h"

#include <stdlib.h>

enum { EVERY_VALUE_UP_TO = 8, OTHER_SEEDS = 16 };

int lab_shrink_history(LabTarget target, const LabCase *tests, int count)
{
    // Alone; after one other call; the four equal calls that show a leak; everything.
    const int lengths[] = {1, 2, 4, count};
    LabTrial *trial = lab_alloc_sparse(sizeof *trial);
    int needed = 0;
    for (int i = 0, tried = 0; i < LAB_COUNT(lengths) && !needed; i++) {
        if (lengths[i] > count || lengths[i] <= tried)
            continue;
        tried = lengths[i];
        lab_judge_afresh(target, tests + count - tried, tried, false, trial);
        if (lab_verdict_error(&trial->verdict, NULL))
            needed = tried;
    }
    free(trial);
    return needed;
}

int lab_find_public_failure(LabTarget target, LabCase *tests, int count, bool search)
{
    for (int i = 0; i < count; i++)
        tests[i].secret = false;
    int needed = lab_shrink_history(target, tests, count);
    LabCase *last = &tests[count - 1];
    for (int seed = 2; search && !needed && seed < 2 + OTHER_SEEDS; seed++) {
        *last = lab_case_with_integer(last, "seed", seed);
        needed = lab_shrink_history(target, last, 1);
    }
    return needed;
}

static bool is_wrong_with(LabTarget target, const LabCase *test, const char *name, long long value)
{
    const LabCase smaller = lab_case_with_integer(test, name, value);
    if (lab_problem.refuse && lab_problem.refuse(&smaller))
        return false;
    LabTrial *trial = lab_alloc_sparse(sizeof *trial);
    lab_judge_afresh(target, &smaller, 1, false, trial);
    const bool wrong = trial->outcome == LAB_WRONG;
    free(trial);
    return wrong;
}

// Climbs from the least value, one by one and then by doubling, and bisects the last step. That
// finds the least wrong value whenever a fault begins at some size, as most do.
static long long least_wrong_value(LabTarget target, const LabCase *test, const LabOption *option)
{
    // These count in units.
    const long long unit = option->multiple_of ? option->multiple_of : 1,
                    least = option->min / unit;
    long long right = least - 1, wrong = lab_case_integer(test, option->name) / unit;
    for (long long step = 0; least + step < wrong;
         step = step < EVERY_VALUE_UP_TO ? step + 1 : 2 * step) {
        if (is_wrong_with(target, test, option->name, (least + step) * unit))
            wrong = least + step;
        else
            right = least + step;
    }
    while (wrong - right > 1) {
        const long long middle = right + (wrong - right) / 2;
        *(is_wrong_with(target, test, option->name, middle * unit) ? &wrong : &right) = middle;
    }
    return wrong * unit;
}

LabCase lab_shrink_case(LabTarget target, const LabCase *wrong)
{
    LabCase least = *wrong;
    const LabOption *option;
    for (int i = 0; (option = lab_option_at(i)); i++)
        if (option->shrinks && lab_case_has(&least, option->name))
            least = lab_case_with_integer(&least, option->name,
                                          least_wrong_value(target, &least, option));
    return least;
}
