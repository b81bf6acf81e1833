// The first three steps fill records of ints, each of which has one right value.
#include "problem.h"

#include "harness/kit/cells.h"

#include <stdlib.h>

typedef struct {
    const char *name, *hint;
} Field;

// In the order of the structs in groups.h.
static const Field ranks_fields[] = {
    {"grid_threads", "Count the grid's threads in all three dimensions."},
    {"grid_blocks", "Count the grid's blocks in all three dimensions."},
    {"block_rank", "A block's rank counts all three dimensions; blockIdx.x is only the first."},
    {"block_threads", "Count the block's threads in all three dimensions."},
    {"rank_in_block",
     "A thread's rank counts all three dimensions; threadIdx.x is only the first."},
    {"thread_x", "This is a coordinate, not a rank. Is the record chosen by rank in the grid?"},
};
static const Field shuffles_fields[] = {
    {"first", "Every member asks for the same rank, which counts from the start of its own tile."},
    {"prefix", "A member with nobody that far below it gets its own value back from shfl_up, and "
               "must not add it."},
    {"next", "The last member gets its own value back from shfl_down, not 0."},
    {"total", "Every member needs the total. Shuffles down leave it in rank 0 alone."},
};
static const Field votes_fields[] = {
    {"any", "It is 1 or 0, and a member beyond n must not make it true."},
    {"all", "It is 1 or 0, and a member beyond n must not make it false."},
    {"ballot", "Bits count from the start of the tile, not of the warp, and those beyond n are 0."},
};

static const struct {
    const char *array;
    const Field *fields;
} steps[] = {
    [RANKS] = {"ranks", ranks_fields},
    [SHUFFLES] = {"output", shuffles_fields},
    [VOTES] = {"output", votes_fields},
};

// One field of every record.
static int *column_of(const GroupsTask *task, const int *records, int field)
{
    int *column = lab_alloc((size_t)task->records, sizeof *column);
    for (int record = 0; record < task->records; record++)
        column[record] = records[(size_t)record * (size_t)task->record_ints + (size_t)field];
    return column;
}

static void show_records(const GroupsTask *task, const int *input, const int *expected,
                         const int *actual, int record, LabFinding *finding)
{
    const LabRow rows[] = {{"input", input, task->n},
                           {"expected", expected, task->records},
                           {"actual", actual, task->records}};
    if (task->step == VOTES) {
        lab_detail(finding, "The tile is");
        for (int i = record * task->width; i < (record + 1) * task->width && i < task->n; i++)
            lab_detail(finding, " %d", input[i]);
        lab_detail(finding, "\n");
    }
    const int skipped = task->step != SHUFFLES; // Only there does a record go with an element.
    lab_show_cells(finding, rows + skipped, LAB_COUNT(rows) - skipped, record);
}

static void report(const GroupsTask *task, const int *input, const int *expected, const int *actual,
                   int first, LabVerdict *verdict)
{
    const int record = first / task->record_ints, index = first % task->record_ints;
    const Field *field = &steps[task->step].fields[index];
    char shape[96], value[16] = "unwritten";
    if (task->step == RANKS)
        snprintf(shape, sizeof shape, "%ux%ux%u blocks of %ux%ux%u", task->grid.x, task->grid.y,
                 task->grid.z, task->block.x, task->block.y, task->block.z);
    else
        snprintf(shape, sizeof shape, "%d in tiles of %d", task->n, task->width);
    lab_point_at(&actual[first]);
    if (actual[first] != LAB_POISON_INT)
        snprintf(value, sizeof value, "%d", actual[first]);
    LabFinding *finding = lab_wrong_answer(
        verdict, "%s of %s: %s[%d].%s is %s, expected %d", groups_step_names[task->step], shape,
        steps[task->step].array, record, field->name, value, expected[first]);

    int *expected_column = column_of(task, expected, index);
    int *actual_column = column_of(task, actual, index);
    show_records(task, input, expected_column, actual_column, record, finding);
    free(expected_column);
    free(actual_column);
    lab_advise(finding, "%s",
               actual[first] == LAB_POISON_INT
                   ? "This field was never written. Which thread's record is it?"
                   : field->hint);
}

bool groups_judge_records(const GroupsTask *task, const int *input, const int *actual,
                          LabVerdict *verdict)
{
    const int cells = task->records * task->record_ints;
    void *expected = lab_alloc((size_t)cells, sizeof(int));
    if (task->step == RANKS)
        ranks_on_cpu(task->grid, task->block, expected);
    else if (task->step == SHUFFLES)
        shuffles_on_cpu(input, task->n, task->width, expected);
    else
        votes_on_cpu(input, task->n, task->width, expected);
    const int first = lab_first_difference(expected, actual, cells);
    if (first < cells)
        report(task, input, expected, actual, first, verdict);
    free(expected);
    return first == cells;
}
