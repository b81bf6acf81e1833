#include "harness/judge/group.h"

#include "harness/judge/json.h"
#include "harness/judge/shrink.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CASES = 256, REPEATS = 4 };

// A stretch is up to ten times the case before it, which may take this fraction of the budget.
enum { STRETCH_BUDGET_DIVISOR = 25 };

struct LabGroup {
    int count;
    LabCase cases[MAX_CASES];
    LabSize sizes[MAX_CASES];
    int cases_run;
    LabVerdict verdict;
    char *launches[MAX_CASES]; // As JSON, from the last optimised pass that got the case right.
};

// One pass over the group's cases.
typedef struct {
    LabTarget target;
    LabSize largest;
    LabSize forgiven_from; // Running out of time on a case of this size or more is only a warning.
    const char *replay_format; // Takes the program's name.
} Pass;

LabGroup *lab_group(void)
{
    return lab_alloc(1, sizeof(LabGroup));
}

static void add_cases(LabGroup *group, LabSize size, int times, const char *format, va_list values)
{
    char line[4096];
    vsnprintf(line, sizeof line, format, values);
    const LabCase test = lab_case_parse_line(line);
    for (int i = 0; i < times; i++) {
        cr_assert_lt(group->count, MAX_CASES, "a group holds at most %d cases", MAX_CASES);
        const long long seed = (lab_env_number("LAB_SEED", 1) % 1000000000) * 1000 + group->count;
        group->sizes[group->count] = size;
        group->cases[group->count++] =
            lab_case_has(&test, "seed") ? test : lab_case_with_integer(&test, "seed", seed);
    }
}

void lab_add(LabGroup *group, LabSize size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_cases(group, size, 1, format, values);
    va_end(values);
}

void lab_add_around(LabGroup *group, LabSize size, const char *format, int n)
{
    for (int step = -1; step <= 1; step++)
        lab_add(group, size, format, n + step);
}

void lab_add_repeated(LabGroup *group, LabSize size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_cases(group, size, REPEATS, format, values);
    va_end(values);
}

// Moves a trial's findings to the group, with the command that runs these cases again.
static void keep_findings(LabGroup *group, const Pass *pass, LabTrial *trial, const LabCase *cases,
                          int count)
{
    for (int i = 0; i < trial->verdict.count; i++) {
        LabFinding *finding = &trial->verdict.findings[i];
        if (cases->secret && finding->severity == EMU_ERROR && trial->outcome <= LAB_CRASHED)
            lab_detail(finding, "This was seen on the secret values of grading. The replay has "
                                "public ones, and may need other seeds (-S) to show it.\n");
        lab_append(finding->replay, sizeof finding->replay, pass->replay_format, lab_program);
        for (int k = 0; k < count; k++) {
            lab_append(finding->replay, sizeof finding->replay, "%s", k ? " --then" : "");
            lab_case_append(&cases[k], finding->replay, sizeof finding->replay);
        }
        lab_verdict_add(&group->verdict, finding);
    }
}

// Reports the last of the cases run so far, in the smallest form that still fails.
static void keep_failure(LabGroup *group, const Pass *pass, LabTrial *trial, const LabCase *run,
                         int count)
{
    const bool worth_rerunning = count > 1 && trial->outcome <= LAB_CRASHED;
    const int needed = worth_rerunning ? lab_shrink_history(pass->target, run, count) : 1;
    LabFinding *wrong = lab_verdict_error(&trial->verdict, "wrong-answer");
    if (wrong && needed != 1)
        lab_detail(wrong, needed ? "The same case is right in a new process, so something left by "
                                   "an earlier call is to blame.\n"
                                 : "It did not happen again, which points to a race.\n");

    if (wrong && needed == 1 && pass->target.emulated &&
        !lab_verdict_error(&group->verdict, "wrong-answer")) {
        const LabCase least = lab_shrink_case(pass->target, &run[count - 1]);
        LabTrial *smallest = lab_alloc_sparse(sizeof *smallest);
        lab_judge_afresh(pass->target, &least, 1, true, smallest);
        keep_findings(group, pass, smallest, &least, 1);
        free(smallest);
    }
    const int shown = needed ? needed : 1;
    keep_findings(group, pass, trial, run + count - shown, shown);
}

static bool has_new_error(const LabGroup *group, const LabVerdict *verdict)
{
    for (int i = 0; i < verdict->count; i++)
        if (verdict->findings[i].severity == EMU_ERROR &&
            !lab_verdict_holds(&group->verdict, &verdict->findings[i]))
            return true;
    return false;
}

// Most faults show on any values. Those are told of as the student would see them at home.
static void keep_public_failure(LabGroup *group, const Pass *pass, const LabCase *run, int count,
                                bool is_small)
{
    LabCase *twins = memcpy(lab_alloc((size_t)count, sizeof *twins), run, count * sizeof *run);
    const int needed =
        lab_find_public_failure(pass->target, twins, count, is_small && pass->target.emulated);
    LabTrial *trial = lab_alloc_sparse(sizeof *trial);
    if (needed) {
        const bool explained = lab_verdict_error(&group->verdict, "wrong-answer");
        lab_judge_afresh(pass->target, twins + count - needed, needed, !explained, trial);
    }
    if (trial->outcome <= LAB_CRASHED && has_new_error(group, &trial->verdict))
        keep_failure(group, pass, trial, twins + count - needed, needed);
    free(trial);
    free(twins);
}

// Takes the findings of the last of the cases run so far.
static void keep_trial(LabGroup *group, const Pass *pass, LabTrial *trial, const LabCase *run,
                       int count, LabSize size)
{
    if (run->secret && trial->outcome <= LAB_CRASHED && has_new_error(group, &trial->verdict))
        keep_public_failure(group, pass, run, count, size == LAB_SMALL);
    if (has_new_error(group, &trial->verdict))
        keep_failure(group, pass, trial, run, count);
    else
        keep_findings(group, pass, trial, &run[count - 1], 1);
}

static void keep_launches(LabGroup *group, int index, const LabResult *result)
{
    char flags[1024] = "";
    lab_case_append(&group->cases[index], flags, sizeof flags);
    free(group->launches[index]);
    size_t bytes;
    FILE *out = open_memstream(&group->launches[index], &bytes);
    lab_json_string(out, flags + 1);
    fputc(':', out);
    lab_json_launches(out, &result->launches);
    fclose(out);
}

static void forgive_timeout(LabTrial *trial, const Pass *pass)
{
    LabFinding *finding = lab_verdict_error(&trial->verdict, "timeout");
    finding->severity = EMU_WARNING;
    lab_detail(finding, pass->largest == LAB_SMALL
                            ? "Only the unoptimised build ran out, so its checks ended early.\n"
                            : "On a case this large, that costs only speed points.\n");
}

// Spares slow but right code a long wait. It goes by counts, so the machine's load plays no part.
static bool can_stretch(const Pass *pass, const LabResult *before)
{
    const uint64_t most = lab_instruction_budget() / STRETCH_BUDGET_DIVISOR;
    return !pass->target.emulated || (before && before->counts.warp_instructions <= most);
}

// Goes on past findings that leave the answer right, since the rubric decides what those cost.
static LabOutcome run_pass(LabGroup *group, const Pass *pass)
{
    LabCase *run = lab_alloc(MAX_CASES, sizeof *run);
    LabTrial *trial = lab_alloc_sparse(sizeof *trial);
    LabChild *child = lab_child_start(pass->target);
    LabOutcome outcome = LAB_RIGHT;
    for (int i = 0, count = 0; i < group->count && trial->outcome == LAB_RIGHT; i++) {
        if (group->sizes[i] > pass->largest ||
            (group->sizes[i] == LAB_STRETCH && !can_stretch(pass, trial->result)))
            continue;
        run[count++] = group->cases[i];
        group->cases_run++;
        const bool explained = lab_verdict_error(&group->verdict, "wrong-answer");
        lab_judge(child, &group->cases[i], !explained, trial);
        if (trial->outcome == LAB_TIMED_OUT && group->sizes[i] >= pass->forgiven_from)
            forgive_timeout(trial, pass);
        else
            outcome = trial->outcome;
        if (trial->outcome == LAB_RIGHT && pass->largest > LAB_SMALL)
            keep_launches(group, i, trial->result);
        keep_trial(group, pass, trial, run, count, group->sizes[i]);
    }
    lab_child_stop(child, trial->outcome == LAB_RIGHT ? &group->verdict : NULL);
    free(trial);
    free(run);
    return outcome;
}

static LabOutcome run_on_emulator(LabGroup *group, const char *driver)
{
    const LabOutcome optimised =
        run_pass(group, &(Pass){{driver, true}, LAB_STRETCH, LAB_STRETCH, "LAB_DEVICE=emu ./%s"});
    if (optimised == LAB_TIMED_OUT || optimised == LAB_MACHINE_FAULT)
        return optimised;

    // The optimiser deletes some faults and causes some hangs, so both builds are checked.
    char *debug_driver = lab_format("%s.debug", driver);
    const LabOutcome unoptimised = run_pass(
        group,
        &(Pass){
            {debug_driver, true}, LAB_SMALL, LAB_SMALL, "make debug && LAB_DEVICE=emu ./%s_debug"});
    free(debug_driver);
    return optimised == LAB_RIGHT ? unoptimised : optimised;
}

// A group with a real fault has failed, whatever else went wrong.
static const char *status_of(const LabVerdict *verdict)
{
    const char *status = "pass";
    for (int i = 0; i < verdict->count; i++) {
        const LabFinding *finding = &verdict->findings[i];
        if (finding->severity != EMU_ERROR)
            continue;
        if (strcmp(finding->kind, "machine") == 0)
            return "error";
        if (strcmp(finding->kind, "unsupported") != 0)
            status = "fail";
        else if (strcmp(status, "pass") == 0)
            status = "unchecked";
    }
    return status;
}

// One write, so that the lines of groups that run side by side do not mix.
static void write_report(const LabGroup *group, bool answers_right, bool gpu_right)
{
    const char *path = getenv("LAB_REPORT");
    if (!path)
        return;
    char *line;
    size_t bytes;
    FILE *out = open_memstream(&line, &bytes);
    fprintf(out,
            "{\"group\":\"%s\",\"status\":\"%s\",\"answers_right\":%s,\"gpu_right\":%s,"
            "\"cases\":%d,\"findings\":",
            criterion_current_test->name, status_of(&group->verdict),
            answers_right ? "true" : "false", gpu_right ? "true" : "false", group->cases_run);
    lab_json_findings(out, &group->verdict);
    fputs(",\"launches\":{", out);
    for (int i = 0, written = 0; i < group->count; i++)
        if (group->launches[i])
            fprintf(out, "%s%s", written++ ? "," : "", group->launches[i]);
    fputs("}}\n", out);
    fclose(out);
    const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    cr_assert(fd >= 0 && write(fd, line, bytes) == (ssize_t)bytes, "cannot write %s", path);
    close(fd);
    free(line);
}

// Follows the last of the smallest cases with its twin on fresh input, so that an answer kept from
// the call before passes no group.
static void add_twin(LabGroup *group)
{
    cr_assert(group->count > 0 && group->count < MAX_CASES, "a group has 1 to %d cases",
              MAX_CASES - 1);
    int last = 0;
    for (int i = 0; i < group->count; i++)
        last = group->sizes[i] <= group->sizes[last] ? i : last;
    for (int i = group->count++; i > last; i--) {
        group->cases[i] = group->cases[i - 1];
        group->sizes[i] = group->sizes[i - 1];
    }
    const long long seed = (long long)lab_case_seed(&group->cases[last]) + MAX_CASES;
    group->cases[last + 1] = lab_case_with_integer(&group->cases[last], "seed", seed);
}

void lab_assert_passes(LabGroup *group)
{
    add_twin(group);
    const char *driver = getenv("LAB_DRIVER");
    const bool use_emulator = !lab_env_number("LAB_SKIP_EMULATOR", 0);
    cr_assert_not_null(driver, "LAB_DRIVER must name the driver; `make check` sets it");
    cr_assert(use_emulator || lab_judge_has_gpu(), "LAB_SKIP_EMULATOR needs LAB_DEVICE=gpu");

    // The emulator goes first: a kernel that hangs there must never reach a card.
    const LabOutcome emulated = use_emulator ? run_on_emulator(group, driver) : LAB_RIGHT;
    bool gpu_right = false;
    if (lab_judge_has_gpu() && (emulated == LAB_RIGHT || emulated == LAB_UNSUPPORTED)) {
        const LabSize largest = lab_env_number("LAB_SKIP_LARGE", 0) ? LAB_MEDIUM : LAB_LARGE;
        gpu_right =
            run_pass(group, &(Pass){{driver, false}, largest, LAB_STRETCH, "./%s"}) == LAB_RIGHT;
    }
    cr_assert_gt(group->cases_run, 0, "the group has no case for this device");
    write_report(group, emulated == LAB_RIGHT && (gpu_right || !lab_judge_has_gpu()), gpu_right);

    char *findings;
    size_t bytes;
    FILE *out = open_memstream(&findings, &bytes);
    for (int i = 0; i < group->verdict.count; i++)
        lab_finding_print(&group->verdict.findings[i], out);
    fclose(out);
    cr_assert_null(lab_verdict_error(&group->verdict, NULL), "\n%s", findings);
    free(findings);
    free(group);
}
