// Runs one timed row on the emulator as the stopwatch would on a card, and checks its answer:
//
//     predictor --driver PATH --into FOLDER [--LIMIT N]... -- 'FLAGS'
//
// It leaves the timing record of each timed call in the folder, as record-0.json and so on, and
// prints one line of JSON on how the run went. EmuSampling, in emu.h, explains the limits. With
// --scale-down N, the row's sizes are first lowered until the work is at most an Nth.
#include "harness/judge/json.h"
#include "harness/judge/judge.h"
#include "harness/kit/options.h"
#include "harness/kit/random.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A first call that took less work than this is repeated, whatever it seemed to keep.
enum { CHEAP_WORK = 10000000 };

typedef struct {
    const char *driver, *folder;
    EmuSampling limits;
    long long scale_down;
} Settings;

// What the timed calls of one round came to.
typedef struct {
    LabPredicting predicting; // First, so that either pointer converts to the other.
    const char *folder;
    int records;
    bool lost_a_record;
    int skipping_calls; // In this round and the one before.
    uint64_t work, launches;
    int64_t allocations_kept;
    EmuSample sampled; // The latest in which blocks were skipped.
} Round;

static void keep_record(LabPredicting *predicting, const LabResult *result, const char *record)
{
    Round *round = (Round *)predicting;
    round->work += result->sample.work;
    round->launches += result->sample.launches;
    round->allocations_kept += result->sample.allocations_kept;
    if (result->sample.strata) {
        round->skipping_calls++;
        round->sampled = result->sample;
    }
    if (predicting->is_warm_up)
        return;
    round->lost_a_record |= result->record_bytes == 0;
    char *path = lab_format("%s/record-%d.json", round->folder, round->records++);
    FILE *out = fopen(path, "w");
    if (!out || fwrite(record, 1, result->record_bytes, out) != result->record_bytes || fclose(out))
        lab_die("cannot write %s: %s", path, strerror(errno));
    free(path);
}

// --- Scaling down --------------------------------------------------------------------------------

static double work_in(const LabCase *test)
{
    const LabPlan plan = lab_problem.plan(test);
    return (double)(plan.operations ? plan.operations : plan.least_bytes);
}

// At most half. An odd count stays odd, and twice an odd one stays that: rows of such a length lie
// across sectors and banks quite unlike those of a round one.
static long long half_as_aligned(long long count)
{
    enum { MOST_KEPT_FACTOR = 8, LEAST_STEPS = 16 };
    const long long factor = count & -count, half = count / 2;
    if (factor > MOST_KEPT_FACTOR || half < LEAST_STEPS * factor)
        return half;
    return (half - factor) / (2 * factor) * (2 * factor) + factor;
}

// Of equal sizes the last, which in a product of matrices leaves the most blocks.
static bool halve_largest_size(LabCase *test)
{
    const LabOption *largest = NULL, *option;
    long long most = 0;
    for (int i = 0; (option = lab_option_at(i)); i++) {
        const bool has_size = option->shrinks && lab_case_text(test, option->name);
        const long long size = has_size ? lab_case_integer(test, option->name) : 0;
        if (has_size && size >= most && size >= 2 * option->min && size > 1) {
            largest = option;
            most = size;
        }
    }
    if (!largest)
        return false;
    const long long unit = largest->multiple_of ? largest->multiple_of : 1;
    const long long size = half_as_aligned(most / unit) * unit;
    const LabCase half = lab_case_with_integer(test, largest->name, size);
    if (lab_problem.refuse && lab_problem.refuse(&half))
        return false;
    *test = half;
    return true;
}

// Returns how many times less work the case now is.
static double scale_down(LabCase *test, long long factor)
{
    if (factor == 1)
        return 1;
    if (lab_problem.scale_down)
        return lab_problem.scale_down(test, (int)factor);
    const double whole = work_in(test);
    while (work_in(test) * (double)factor > whole && halve_largest_size(test))
        continue;
    return work_in(test) > 0 ? whole / work_in(test) : 1;
}

// --- The outcome ---------------------------------------------------------------------------------

static const char *status_of(LabTrial *trial, const Round *round)
{
    static const char *const stops[] = {
        [EMU_STOP_DEPENDED] = "depended",
        [EMU_STOP_THIN_SAMPLE] = "doubt",
        [EMU_STOP_TOO_COSTLY] = "too costly",
        [EMU_STOP_TOO_MANY_CYCLES] = "far past",
        [EMU_STOP_TOO_MANY_OPERATIONS] = "far past",
    };
    const LabResult *result = trial->result;
    if (result->sample.stop)
        return stops[result->sample.stop];
    switch (trial->outcome) {
    case LAB_MACHINE_FAULT: return "error";
    case LAB_UNSUPPORTED: return "unsupported";
    case LAB_TIMED_OUT: return "timeout";
    default: break;
    }
    // An earlier call's skipped blocks may have had scratch memory to put in order.
    const bool failed = lab_verdict_error(&trial->verdict, NULL);
    if (failed && round->skipping_calls > (trial->outcome != LAB_CRASHED && round->sampled.strata))
        return "depended";
    if (trial->outcome != LAB_RIGHT)
        return trial->outcome == LAB_WRONG ? "wrong" : "crash";
    if (lab_verdict_error(&trial->verdict, LAB_DOUBT))
        return "doubt";
    if (result->stray_launches)
        return "stray";
    return round->lost_a_record ? "too costly" : "ok"; // The rubric weighs any other findings.
}

static void print_plan(const LabCase *row)
{
    const LabPlan plan = lab_problem.plan(row);
    bool has_halves = false, has_host_data = false;
    for (const LabBuffer *buffer = plan.buffers; buffer < plan.buffers + lab_buffer_count(&plan);
         buffer++) {
        has_halves |= buffer->type == LAB_HALF;
        has_host_data |= buffer->memory == LAB_ON_HOST || buffer->memory == LAB_PINNED;
    }
    printf("\"clock\":\"%s\",\"bytes\":%" PRIu64 ",\"may_move_less\":%d,\"operations\":%" PRIu64
           ",\"has_halves\":%d,\"has_host_data\":%d",
           plan.times_kernels ? "kernels" : lab_case_text(row, "clock"), plan.least_bytes,
           plan.may_move_less, plan.operations, has_halves, has_host_data);
}

static void print_outcome(const LabCase *ran, double scale, LabTrial *trial, const Round *round)
{
    const LabResult *result = trial->result;
    const EmuSample *last = &result->sample, *sampled = last->strata ? last : &round->sampled;
    char flags[1024] = "";
    lab_case_append(ran, flags, sizeof flags);
    printf(",\"status\":\"%s\",\"scale\":%.9g,\"ran\":", status_of(trial, round), scale);
    lab_json_string(stdout, flags + (*flags != '\0'));
    printf(",\"records\":%d,\"work\":%" PRIu64 ",\"projected_work\":%.0f,\"launches\":%" PRIu64
           ",\"operations_issued\":%" PRIu64 ",\"least_cycles\":%.0f",
           round->records, round->work + (last->stop ? last->work : 0), last->projected_work,
           last->stop ? last->launches : round->launches, last->operations, last->least_cycles);
    printf(",\"grid_blocks\":%" PRIu64 ",\"blocks_run\":%" PRIu64 ",\"host_bytes\":%" PRIu64
           ",\"findings\":",
           sampled->grid_blocks, sampled->first_blocks + sampled->sampled_blocks,
           result->counts.bytes_to_host + result->counts.bytes_to_device);
    // What the program says once its server has given up is no news.
    trial->verdict.count = last->stop ? 0 : trial->verdict.count;
    lab_json_findings(stdout, &trial->verdict);
}

// Overwrites the round, but for what it knows of the one before.
static void run_round(const Settings *settings, LabChild *child, const LabCase *row, int number,
                      bool is_warm_up, Round *round, LabTrial *trial)
{
    *round = (Round){{settings->limits, is_warm_up, keep_record},
                     .folder = settings->folder,
                     .skipping_calls = round->skipping_calls};
    lab_child_run(child)->predicting = &round->predicting;
    const long long seed = lab_env_number("LAB_SEED", 1) % 1000000000 * 1000000 + number;
    const LabCase test = lab_case_with_integer(row, "seed", seed);
    lab_judge(child, &test, false, trial);
}

// By a small case in a process of its own. A wrong guess costs only time.
static bool seems_to_keep_memory(const Settings *settings, LabCase row, LabTrial *trial)
{
    enum { FACTOR = 256 };
    if (lab_problem.scale_down || scale_down(&row, FACTOR) < FACTOR)
        return false;
    Round round = {0};
    LabChild *child = lab_child_start((LabTarget){settings->driver, true});
    run_round(settings, child, &row, 2, true, &round, trial);
    lab_child_stop(child, NULL);
    return round.allocations_kept > 0;
}

// The stopwatch's rounds come after a warm-up. That changes a time only through what the first
// call sets up and keeps, so a costly call that kept no memory is not made again.
static void predict_row(const Settings *settings, const char *flags)
{
    static LabTrial trial;
    LabCase row = lab_case_parse_line(flags), ran = row;
    const double scale = scale_down(&ran, settings->scale_down);
    const bool warms_up = seems_to_keep_memory(settings, ran, &trial);
    LabChild *child = lab_child_start((LabTarget){settings->driver, true});
    Round round = {0};
    run_round(settings, child, &ran, 0, warms_up, &round, &trial);
    if (strcmp(status_of(&trial, &round), "ok") == 0 &&
        (warms_up || round.work <= CHEAP_WORK || round.allocations_kept > 0))
        run_round(settings, child, &ran, 1, false, &round, &trial);
    printf("{");
    print_plan(&row);
    print_outcome(&ran, scale, &trial, &round);
    printf("}\n");
    lab_child_stop(child, NULL);
}

static Settings read_settings(int argc, char **argv)
{
    static const struct option options[] = {
        {"driver", required_argument, NULL, 'd'},
        {"into", required_argument, NULL, 'i'},
        {"sample-work", required_argument, NULL, 's'},
        {"whole-launches", required_argument, NULL, 'l'},
        {"most-work", required_argument, NULL, 'w'},
        {"most-cycles", required_argument, NULL, 'c'},
        {"most-operations", required_argument, NULL, 'o'},
        {"scale-down", required_argument, NULL, 'f'},
        {0},
    };
    Settings settings = {.scale_down = 1};
    EmuSampling *limits = &settings.limits;
    limits->most_work = limits->most_operations = UINT64_MAX / 4;
    limits->most_cycles = (double)UINT64_MAX;
    for (int code, at; (code = getopt_long(argc, argv, "+", options, &at)) != -1;) {
        if (code == '?')
            exit(LAB_EXIT_USAGE);
        const LabOption number = {.name = options[at].name,
                                  .min = code == 'f',
                                  .max = code == 'f' ? INT32_MAX : INT64_MAX / 4};
        const long long value = strchr("di", code) ? 0 : lab_option_integer(&number, optarg);
        switch (code) {
        case 'd': settings.driver = optarg; break;
        case 'i': settings.folder = optarg; break;
        case 's': limits->sample_work = value; break;
        case 'l': limits->whole_launches = value; break;
        case 'w': limits->most_work = value; break;
        case 'c': limits->most_cycles = (double)value; break;
        case 'o': limits->most_operations = value; break;
        default: settings.scale_down = value;
        }
    }
    if (!settings.driver || !settings.folder || optind != argc - 1)
        lab_die("usage: predictor --driver PATH --into FOLDER [--LIMIT N]... -- 'FLAGS'");
    return settings;
}

int main(int argc, char **argv)
{
    const Settings settings = read_settings(argc, argv);
    predict_row(&settings, argv[optind]);
    return EXIT_SUCCESS;
}
