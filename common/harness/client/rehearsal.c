#include "harness/client/rehearsal.h"

#include "harness/client/call.h"
#include "harness/client/driver.h"
#include "harness/judge/judge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPU_PATIENCE_S = 10 };

static void report_rehearsal(const LabCase *small, LabVerdict *verdict)
{
    lab_call_forget();
    for (int i = 0; i < verdict->count; i++) {
        LabFinding *finding = &verdict->findings[i];
        lab_append(finding->replay, sizeof finding->replay, "LAB_DEVICE=emu ./%s", lab_program);
        lab_case_append(small, finding->replay, sizeof finding->replay);
    }
    lab_conclude(verdict);
}

bool lab_rehearse(const LabCase *small)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        lab_die("cannot find this program, to run it on the emulator: %s", strerror(errno));
    LabTrial *trial = lab_alloc_sparse(sizeof *trial);
    lab_judge_afresh((LabTarget){self, true}, small, 1, true, trial);

    const bool unchecked = trial->outcome == LAB_UNSUPPORTED || trial->outcome == LAB_MACHINE_FAULT;
    const LabFinding *error = lab_verdict_error(&trial->verdict, NULL);
    if (error && unchecked)
        printf("Going ahead without a rehearsal on the emulator: %s\n", error->message);
    else if (error)
        report_rehearsal(small, &trial->verdict);
    const bool go_ahead = unchecked || !error;
    free(trial);
    free(self);
    return go_ahead;
}

void lab_give_up_on_hangs(void)
{
    lab_call_limit_wall_time(
        (int)lab_env_number("LAB_TIME_LIMIT", emu_active() ? 0 : GPU_PATIENCE_S));
}
