#include "harness/judge/judge.h"

#include "harness/kit/rules.h"

#include <stdlib.h>
#include <string.h>

static LabOutcome why_unfinished(LabVerdict *verdict)
{
    if (lab_verdict_error(verdict, "machine"))
        return LAB_MACHINE_FAULT;
    if (lab_verdict_error(verdict, "unsupported"))
        return LAB_UNSUPPORTED;
    return lab_verdict_error(verdict, "timeout") ? LAB_TIMED_OUT : LAB_CRASHED;
}

static void run_trial(LabChild *child, const LabCase *test, bool explain, const LabRun *right,
                      LabTrial *trial)
{
    LabRun *run = lab_child_run(child);
    run->explain = explain;
    run->right = right;
    // A verdict of its own at first, so that what the driver reports cannot crowd out the judge.
    LabVerdict *own = lab_alloc_sparse(sizeof *own), *verdict = &trial->verdict;
    lab_run_case(run, test, own);
    if (lab_env_number("LAB_FORBID_LIBRARIES", 0))
        lab_forbid_libraries(&run->result, own);

    verdict->count = 0;
    trial->result = &run->result;
    lab_child_report(child, verdict);
    trial->outcome = run->lost                                ? why_unfinished(verdict)
                     : lab_verdict_error(own, "wrong-answer") ? LAB_WRONG
                                                              : LAB_RIGHT;
    for (int i = 0; !run->lost && i < own->count; i++)
        lab_verdict_add(verdict, &own->findings[i]);
    free(own);

    const LabPlace entry =
        run->result.entry.file[0] ? run->result.entry : lab_place(lab_graded_file, 1);
    for (int i = 0; i < verdict->count; i++)
        if (!verdict->findings[i].place.file[0])
            verdict->findings[i].place = entry;
}

void lab_judge(LabChild *child, const LabCase *test, bool explain, LabTrial *trial)
{
    run_trial(child, test, explain, NULL, trial);
}

void lab_judge_against(LabChild *child, const LabCase *test, LabChild *right, LabTrial *trial)
{
    run_trial(child, test, true, right ? lab_child_run(right) : NULL, trial);
}

void lab_judge_afresh(LabTarget target, const LabCase *tests, int count, bool explain,
                      LabTrial *trial)
{
    LabChild *child = lab_child_start(target);
    for (int i = 0; i < count; i++) {
        lab_judge(child, &tests[i], explain && i == count - 1, trial);
        if (trial->outcome > LAB_WRONG)
            break;
    }
    lab_child_stop(child, NULL);
    trial->result = NULL;
}

bool lab_judge_has_gpu(void)
{
    const char *device = getenv("LAB_DEVICE");
    return device && strcmp(device, "gpu") == 0;
}
