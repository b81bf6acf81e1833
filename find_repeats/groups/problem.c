#include "problem.h"

static const char *const functions[STEP_COUNT] = {"record_ranks",    "shuffle_in_tiles",
                                                  "vote_in_tiles",   "keep_positive",
                                                  "split_by_parity", "stable_partition"};

static LabPlan plan(const LabCase *test)
{
    const GroupsTask task = groups_task(test);
    const size_t cells = (size_t)task.records * (size_t)task.record_ints;
    const size_t read = task.step == RANKS ? 0 : (size_t)task.n;
    const size_t written = task.step == FILTER ? 0 : cells; // The filter may keep nothing.
    LabPlan plan = {
        .function = functions[task.step],
        .sizes = {(int)task.step, task.n, task.width},
        .buffers[INPUT] = {"input", LAB_INPUT, LAB_INT, .count = task.n},
        .buffers[OUTPUT] = {"output", LAB_OUTPUT, LAB_INT, .count = cells},
        .buffers[COUNTS] = {"counts", LAB_IN_OUT, LAB_INT, .count = 2},
        .allowance.kernel_written_bytes = task.step == RANKS ? cells * sizeof(int) : 0,
        .least_bytes = (read + written) * sizeof(int),
        .operations = read,
    };
    if (task.step == RANKS) {
        // The ranks follow from the sizes alone, which the host has.
        plan.buffers[INPUT].host_may_read = plan.buffers[COUNTS].host_may_read = true;
        const unsigned sides[] = {task.grid.x,  task.grid.y,  task.grid.z,
                                  task.block.x, task.block.y, task.block.z};
        for (int i = 0; i < LAB_COUNT(sides); i++)
            plan.sizes[1 + i] = (int)sides[i];
    }
    if (task.step == SPLIT)
        plan.buffers[ODDS] = (LabBuffer){"odds", LAB_OUTPUT, LAB_INT, .count = cells};
    if (task.step == PARTITION)
        plan.buffers[COUNTS] =
            (LabBuffer){"evens", LAB_OUTPUT, LAB_INT, .count = 1, .memory = LAB_BY_VALUE};
    return plan;
}

static void judge(const LabData *data, LabVerdict *verdict)
{
    const GroupsTask task = groups_task(data->test);
    const int *input = data->before[INPUT], *counts = data->after[COUNTS];
    const GroupsList list = {task.step == SPLIT ? "evens" : "output", data->after[OUTPUT],
                             counts[0]};
    if (task.step == FILTER)
        groups_judge_selection(input, task.n, POSITIVE, list, verdict);
    else if (task.step == PARTITION)
        groups_judge_partition(input, task.n, list, verdict);
    else if (task.step != SPLIT)
        groups_judge_records(&task, input, list.values, verdict);
    else if (groups_judge_selection(input, task.n, EVEN, list, verdict))
        groups_judge_selection(input, task.n, ODD,
                               (GroupsList){"odds", data->after[ODDS], counts[1]}, verdict);
}

void lab_call(LabCall *call)
{
    const int *sizes = call->sizes, n = sizes[1], width = sizes[2], *input = call->buffers[INPUT];
    void *output = call->buffers[OUTPUT];
    int *counts = call->buffers[COUNTS];
    switch (sizes[0]) {
    case RANKS:
        record_ranks((dim3){sizes[1], sizes[2], sizes[3]}, (dim3){sizes[4], sizes[5], sizes[6]},
                     output);
        break;
    case SHUFFLES: shuffle_in_tiles(input, n, width, output); break;
    case VOTES: vote_in_tiles(input, n, width, output); break;
    case FILTER: keep_positive(input, n, output, counts); break;
    case SPLIT: split_by_parity(input, n, output, call->buffers[ODDS], counts); break;
    default: *counts = stable_partition(input, n, output);
    }
}

const LabProblem lab_problem = {
    .summary = "Runs your six steps through cooperative groups, and checks them.",
    .options = groups_options,
    .refuse = groups_refusal,
    .plan = plan,
    .make_inputs = groups_make_inputs,
    .judge = judge,
    .judge_method = groups_judge_method,
};
