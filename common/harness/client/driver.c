#include "harness/client/driver.h"

#include "device_info.h"
#include "harness/client/call.h"
#include "harness/client/on_demand.h"
#include "harness/client/recording.h"
#include "harness/client/source.h"
#include "harness/client/thrust.h"
#include "harness/kit/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_RUNS = 5 };

#pragma weak lab_before_flags
#pragma weak lab_call_thrust
#pragma weak lab_show

static bool ask_this_process(LabRun *run, LabRequest request)
{
    run->arena->order = run->order;
    lab_recording_before(run);
    lab_call_perform(request);
    lab_recording_after(run, request);
    lab_result_copy_untrusted(&run->result, &run->arena->result);
    return true;
}

static LabRun own_run = {.ask = ask_this_process, .by_hand = true, .explain = true};

LabRun *lab_begin_case(const LabCase *test)
{
    lab_run_begin(&own_run, test);
    return &own_run;
}

bool lab_conclude(LabVerdict *verdict)
{
    for (int i = 0; i < verdict->count; i++) {
        lab_recording_report(&verdict->findings[i], &own_run.result.entry);
        lab_call_report(&verdict->findings[i]);
    }
    return !lab_call_failed();
}

const LabData *lab_try(const LabCase *test)
{
    LabVerdict *verdict = lab_alloc_sparse(sizeof *verdict);
    lab_run_case(&own_run, test, verdict);
    lab_conclude(verdict);
    free(verdict);
    return lab_verdict_error(&own_run.arena->result.seen, NULL) ? NULL : &own_run.data;
}

const LabData *lab_measure(const LabCase *test)
{
    const LabData *data = lab_try(test);
    if (!data || own_run.emulated)
        return data;

    // The case's own seed comes last, so that the outputs left in the data are its own.
    double times_ms[TIMED_RUNS];
    for (int run = TIMED_RUNS - 1; run >= 0; run--) {
        const long long seed = (long long)lab_case_seed(test) ^ run;
        const LabCase fresh = lab_case_with_integer(test, "seed", seed);
        if (!lab_try(&fresh))
            return NULL;
        times_ms[run] = own_run.result.elapsed_ms;
    }
    own_run.result.elapsed_ms = lab_median(times_ms, TIMED_RUNS);
    return data;
}

static void write_profile(const LabCase *test)
{
    const char *path = lab_case_text(test, "profile");
    if (!test->emulated)
        lab_die("--profile counts on the emulator: set LAB_DEVICE=emu");
    FILE *out = fopen(path, "w");
    if (!out)
        lab_die("cannot write %s: %s", path, strerror(errno));
    lab_try(test);
    emu_write_profile(out);
    if (fclose(out) != 0)
        lab_die("cannot write %s: %s", path, strerror(errno));
}

static void print_open_todos(void)
{
    for (const LabSourceNote *todo = lab_source_todos; todo->file; todo++) {
        LabFinding note = {.kind = "open", .place = lab_place(todo->file, todo->line)};
        lab_append(note.message, sizeof note.message, "%s", todo->text);
        lab_finding_print(&note, stderr);
    }
}

// Splits the command line at each --then. Every case is parsed before any runs, so that a bad flag
// is refused at once.
static int parse_cases(int argc, char **argv, LabCase *cases)
{
    int count = 0;
    for (int begin = 1, end = 1; end <= argc; end++) {
        if (end < argc && strcmp(argv[end], "--then") != 0)
            continue;
        cases[count] = lab_case_parse(end - begin, argv + begin);
        if (lab_case_has(&cases[count++], "help")) {
            lab_options_print_help();
            exit(EXIT_SUCCESS);
        }
        begin = end + 1;
    }
    return count;
}

// Returns 0 if all went well and 1 after any error finding.
int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--serve") == 0) {
        lab_serve();
        return EXIT_SUCCESS;
    }
    if (lab_before_flags)
        lab_before_flags(argc, argv);

    LabCase *cases = lab_alloc((size_t)argc, sizeof *cases);
    const int count = parse_cases(argc, argv, cases);
    for (int i = 0; i < count; i++)
        if (!lab_call_thrust && lab_option_find("thrust") && lab_case_has(&cases[i], "thrust"))
            lab_become_whole_driver("thrust", argv);
    own_run.arena = lab_call_open(-1);
    device_info_print();
    own_run.emulated = emu_active();
    for (int i = 0; i < count && !lab_call_failed(); i++) {
        cases[i].emulated = own_run.emulated;
        if (lab_case_has(&cases[i], "profile"))
            write_profile(&cases[i]);
        else
            (lab_show ? lab_show : lab_show_plainly)(&cases[i]);
    }
    free(cases);
    if (fflush(stdout) != 0 || ferror(stdout))
        lab_die("cannot write the results to standard output");
    if (!lab_call_failed())
        return EXIT_SUCCESS;
    print_open_todos();
    return EXIT_FAILURE;
}
