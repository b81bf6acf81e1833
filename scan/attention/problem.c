#include "problem.h"

#include <inttypes.h>

enum { MAX_ROWS = 1 << 24, MAX_LENGTH = 1 << 16 };

// The contract's limit on scratch memory. From this length, even halves for all scores exceed it.
enum { SCRATCH_ROW_BYTES = 2 << 10, SCRATCH_SPARE_BYTES = 128 << 10, TELLING_LENGTH = 1100 };

// Beyond this many pairs of a query and a key, only some rows are compared.
enum { COMPARED_PAIRS = 1 << 20, LEAST_COMPARED_ROWS = 128 };

static const LabOption options[] = {
    LAB_SIZE_OPTION("heads", 'H', "16", "2", MAX_ROWS, "heads"),
    LAB_SIZE_OPTION("length", 'l', "4096", "200", MAX_LENGTH, "queries, and keys, of each head"),
    {.name = "causal", .letter = 'c', .help = "a query sees no key that comes after it"},
    {.name = "memory", .letter = 'm', .help = "on the emulator, check the limit on scratch memory"},
    LAB_INPUT_OPTION(ATTENTION_KINDS,
                     "the scores are near 0 in random, near 128 in offset, tens of thousands in "
                     "large and near -300000 in negative; in sink one key has 99% of the weight"),
    {0},
};

static const char *refuse(const LabCase *test)
{
    const long long length = lab_case_integer(test, "length");
    if (lab_case_integer(test, "heads") * length > MAX_ROWS)
        return "--heads times --length must be at most 2^24";
    if (lab_case_has(test, "memory") && length < TELLING_LENGTH)
        return "--memory needs a --length of 1100 or more: below that, all the scores may fit";
    return NULL;
}

static size_t rows_to_compare(size_t rows, int length)
{
    const size_t afforded = (size_t)(COMPARED_PAIRS / length);
    return rows <= afforded ? 0 : afforded < LEAST_COMPARED_ROWS ? LEAST_COMPARED_ROWS : afforded;
}

static LabPlan plan(const LabCase *test)
{
    const int heads = lab_case_int(test, "heads"), length = lab_case_int(test, "length");
    const bool causal = lab_case_has(test, "causal");
    const size_t rows = (size_t)heads * length;
    const uint64_t pairs = causal ? rows * (length + 1) / 2 : rows * length;
    const LabPlan plan = {
        .function = "attention",
        .sizes = {[HEADS] = heads, [LENGTH] = length, [CAUSAL] = causal},
        .buffers[Q] = {"q", LAB_INPUT, LAB_HALF, .rows = rows, .columns = HEAD_SIZE},
        .buffers[K] = {"k", LAB_INPUT, LAB_HALF, .rows = rows, .columns = HEAD_SIZE},
        .buffers[V] = {"v", LAB_INPUT, LAB_HALF, .rows = rows, .columns = HEAD_SIZE},
        .buffers[OUT] = {"out", LAB_OUTPUT, LAB_HALF, .rows = rows, .columns = HEAD_SIZE},
        .least_bytes = (length > 1 ? 4 : 2) * rows * HEAD_SIZE * sizeof(LabHalf),
        .operations = 4 * pairs * HEAD_SIZE,
        .sampled_rows = rows_to_compare(causal ? rows / 2 : rows, length),
    };
    return lab_title(plan, "%sattention of %d x %d", causal ? "causal " : "", heads, length);
}

static void expect_row(const LabData *data, const LabAnswer *answer)
{
    const Formula formula = attention_formula(data, answer->row);
    attention_work_out(data, &formula, answer->values, answer->bounds);
}

static void require_linear_memory(const LabData *data, LabVerdict *verdict)
{
    const LabPlan *plan = &data->plan;
    const uint64_t given = lab_buffer_count(plan) * lab_buffer_bytes(&plan->buffers[OUT]);
    const uint64_t allowed = plan->buffers[OUT].rows * SCRATCH_ROW_BYTES + SCRATCH_SPARE_BYTES;
    const uint64_t held = data->result->counts.most_bytes_held;
    if (!lab_case_has(data->test, "memory") || held <= given + allowed)
        return;
    LabFinding *finding = lab_wrong_answer(verdict,
                                           "%s: the output is right, but it took %" PRIu64
                                           " bytes of scratch memory, and %" PRIu64 " are allowed",
                                           plan->title, held - given, allowed);
    lab_advise(finding, "Memory must be linear in the length, so there is no room for all of a "
                        "head's scores. Use each tile of them at once, and then let it go.");
}

void lab_call(LabCall *call)
{
    void **buffers = call->buffers;
    attention(buffers[Q], buffers[K], buffers[V], call->sizes[HEADS], call->sizes[LENGTH],
              call->sizes[CAUSAL], buffers[OUT]);
}

const LabProblem lab_problem = {
    .summary = "Runs your attention, checks it against float64, and times it.",
    .options = options,
    .refuse = refuse,
    .plan = plan,
    .make_inputs = attention_make_inputs,
    .expect_row = expect_row,
    .advise = attention_advise,
    .judge_method = require_linear_memory,
    .instruction_budget = 600000000,
};
