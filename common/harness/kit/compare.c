#include "harness/kit/compare.h"

#include "harness/kit/cells.h"
#include "harness/kit/fill.h"
#include "harness/kit/parallel.h"
#include "harness/kit/picture.h"
#include "harness/kit/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_COLUMNS = 6, LABEL_WIDTH = 9, CELL_WIDTH = 13, TEXT_BYTES = 32, ROWS_PER_THREAD = 8 };

typedef struct {
    const LabData *data;
    const LabBuffer *buffer;
    size_t rows;
    const void *actual;
    size_t rows_made;    // All of them, unless blocks were skipped.
    atomic_size_t first; // The index of the first wrong cell, or SIZE_MAX.
    LabPicture picture;
} Comparison;

static int only_output(const LabPlan *plan)
{
    int output = -1, count = 0;
    for (int i = 0; i < lab_buffer_count(plan); i++) {
        const LabBuffer *buffer = &plan->buffers[i];
        if ((buffer->role == LAB_OUTPUT || buffer->role == LAB_IN_OUT) &&
            buffer->memory != LAB_BY_VALUE) {
            output = i;
            count++;
        }
    }
    if (count != 1 || plan->buffers[output].type == LAB_WORD || plan->buffers[output].counted_by)
        lab_die("expect_cell and expect_row take one output of numbers, of a fixed length; give "
                "the problem a judge");
    return output;
}

// Gives no room at all unless the problem works by rows.
static LabAnswer new_answer(const LabBuffer *buffer)
{
    if (!lab_problem.expect_row)
        return (LabAnswer){0};
    if (!lab_type_is_real(buffer->type))
        return (LabAnswer){.cells = lab_alloc(buffer->columns, lab_type_bytes(buffer->type))};
    double *values = lab_alloc(2 * buffer->columns, sizeof *values);
    return (LabAnswer){.values = values, .bounds = values + buffer->columns};
}

static void answer_row(const Comparison *c, size_t row, LabAnswer *answer)
{
    const bool is_used = answer->row != row;
    answer->row = row;
    if (is_used && answer->values)
        memset(answer->values, 0, 2 * c->buffer->columns * sizeof *answer->values);
    if (is_used && answer->cells)
        memset(answer->cells, 0, c->buffer->columns * lab_type_bytes(c->buffer->type));
    if (lab_problem.expect_row)
        lab_problem.expect_row(c->data, answer);
}

static void free_answer(const LabAnswer *answer)
{
    free(answer->cells);
    free(answer->values);
}

// With the whole of its bound.
static inline LabExpected expected_at(const Comparison *c, const LabAnswer *answer, size_t column)
{
    LabExpected expected = {0};
    if (answer->values)
        expected = (LabExpected){answer->values[column], answer->bounds[column]};
    else if (answer->cells)
        expected.value = lab_cell(c->buffer->type, answer->cells, column);
    else
        expected = lab_problem.expect_cell(c->data, answer->row, column);
    expected.bound += c->buffer->relative * fabs(expected.value) + c->buffer->absolute;
    return expected;
}

static inline bool was_made(const Comparison *c, size_t index)
{
    if (!c->data->sample.first)
        return true;
    const size_t bytes = lab_type_bytes(c->buffer->type);
    return lab_sample_weight(&c->data->sample, index * bytes, bytes) > 0;
}

static bool any_was_made(const Comparison *c, size_t row)
{
    for (size_t column = 0; column < c->buffer->columns; column++)
        if (was_made(c, row * c->buffer->columns + column))
            return true;
    return false;
}

static inline bool is_right(const Comparison *c, const LabAnswer *answer, size_t column)
{
    const size_t index = answer->row * c->buffer->columns + column;
    if (!was_made(c, index))
        return true;
    const LabExpected expected = expected_at(c, answer, column);
    return lab_is_close(lab_cell(c->buffer->type, c->actual, index), expected.value,
                        expected.bound);
}

static void note_wrong(Comparison *c, size_t row, size_t column)
{
    const size_t index = row * c->buffer->columns + column;
    size_t first = c->first;
    while (index < first && !atomic_compare_exchange_weak(&c->first, &first, index))
        continue;
    lab_picture_mark(&c->picture, row, column,
                     lab_cell_is_unwritten(c->buffer->type, c->actual, index));
}

// The first and the last row, a secret share of the others, and any that a glance finds suspect.
static bool is_sampled(const Comparison *c, size_t row)
{
    const size_t wanted = c->data->plan.sampled_rows, columns = c->buffer->columns;
    if (!any_was_made(c, row))
        return false;
    if (!wanted || row == 0 || row + 1 == c->rows ||
        lab_random(~c->data->seed, row) % c->rows_made < wanted)
        return true;
    for (size_t i = row * columns; i < (row + 1) * columns; i++) {
        const double value = lab_cell(c->buffer->type, c->actual, i);
        if ((!isfinite(value) || value == LAB_POISON_INT || value == (unsigned)LAB_POISON_INT) &&
            was_made(c, i))
            return true;
    }
    return false;
}

static void compare_rows(size_t begin, size_t end, void *context)
{
    Comparison *c = context;
    const size_t row_bytes = c->buffer->columns * lab_type_bytes(c->buffer->type);
    LabAnswer answer = new_answer(c->buffer);
    answer.row = begin;
    for (size_t row = begin; row < end; row++) {
        if (!is_sampled(c, row))
            continue;
        answer_row(c, row, &answer);
        if (answer.cells &&
            lab_same_bytes(answer.cells, (const char *)c->actual + row * row_bytes, row_bytes))
            continue;
        for (size_t column = 0; column < c->buffer->columns; column++)
            if (!is_right(c, &answer, column))
                note_wrong(c, row, column);
    }
    free_answer(&answer);
}

// For an array that is expected cell by cell.
static void compare_columns(size_t begin, size_t end, void *context)
{
    const LabAnswer only_row = {0};
    for (size_t column = begin; column < end; column++)
        if (!is_right(context, &only_row, column))
            note_wrong(context, 0, column);
}

// --- Telling of a wrong cell ---------------------------------------------------------------------

static const char *format_number(LabType type, double value, char text[TEXT_BYTES])
{
    snprintf(text, TEXT_BYTES, lab_type_is_real(type) ? "%.6g" : "%.0f", value);
    return text;
}

static const char *format_actual(const Comparison *c, size_t index, const char *if_unwritten,
                                 char text[TEXT_BYTES])
{
    const LabType type = c->buffer->type;
    return lab_cell_is_unwritten(type, c->actual, index)
               ? if_unwritten
               : format_number(type, lab_cell(type, c->actual, index), text);
}

// The first input of the output's shape, or -1.
static int input_beside(const Comparison *c)
{
    const LabBuffer *buffers = c->data->plan.buffers;
    for (int i = 0; i < lab_buffer_count(&c->data->plan); i++)
        if (c->data->before[i] && buffers[i].rows == c->buffer->rows &&
            buffers[i].columns == c->buffer->columns)
            return i;
    return -1;
}

static void show_numbers(const Comparison *c, const LabAnswer *answer, size_t around,
                         LabFinding *finding)
{
    enum { COLUMN, INPUT, EXPECTED, ACTUAL, MARKS, LINES };
    const char *const labels[] = {c->buffer->rows ? "column" : "index", "input", "expected",
                                  "actual", ""};
    const size_t columns = c->buffer->columns,
                 wanted = (around < 2 ? 0 : around - 2) + SHOWN_COLUMNS;
    const size_t end = wanted < columns ? wanted : columns;
    const int input = input_beside(c);
    char lines[LINES][SHOWN_COLUMNS * TEXT_BYTES] = {""}, text[TEXT_BYTES];
    int blank = CELL_WIDTH;
    for (size_t i = end < SHOWN_COLUMNS ? 0 : end - SHOWN_COLUMNS; i < end;
         i++, blank += CELL_WIDTH) {
        lab_append(lines[COLUMN], sizeof *lines, "%*zu", CELL_WIDTH, i);
        if (input >= 0)
            lab_append(lines[INPUT], sizeof *lines, "%*s", CELL_WIDTH,
                       format_number(c->data->plan.buffers[input].type,
                                     lab_input(c->data, input, answer->row, i), text));
        lab_append(lines[EXPECTED], sizeof *lines, "%*s", CELL_WIDTH,
                   format_number(c->buffer->type, expected_at(c, answer, i).value, text));
        lab_append(lines[ACTUAL], sizeof *lines, "%*s", CELL_WIDTH,
                   format_actual(c, answer->row * columns + i, "?", text));
        if (!is_right(c, answer, i)) {
            lab_append(lines[MARKS], sizeof *lines, "%*s", blank, "^");
            blank = 0;
        }
    }
    for (int line = 0; line < LINES; line++)
        if (line != INPUT || input >= 0)
            lab_detail(finding, "%-*s%s\n", LABEL_WIDTH, labels[line], lines[line]);
}

// Ints are mostly short, so their table is tighter and holds more.
static void show_table(const Comparison *c, const LabAnswer *answer, size_t around,
                       LabFinding *finding)
{
    const int input = input_beside(c), count = (int)c->buffer->columns;
    if (c->buffer->type != LAB_INT || !answer->cells || input < 0 ||
        c->data->plan.buffers[input].type != LAB_INT) {
        show_numbers(c, answer, around, finding);
        return;
    }
    const size_t start = answer->row * c->buffer->columns;
    const LabRow rows[] = {{"input", (const int *)c->data->before[input] + start, count},
                           {"expected", answer->cells, count},
                           {"actual", (const int *)c->actual + start, count}};
    lab_show_cells(finding, rows, LAB_COUNT(rows), (int)around);
}

static LabFinding *name_wrong_cell(const Comparison *c, const LabMismatch *m, LabVerdict *verdict)
{
    char where[128], actual[TEXT_BYTES], expected[TEXT_BYTES];
    if (c->buffer->rows)
        snprintf(where, sizeof where, "row %zu, column %zu", m->row, m->column);
    else
        snprintf(where, sizeof where, "%s[%zu]", c->buffer->name, m->column);
    return lab_wrong_answer(verdict, "%s: %s is %s, expected %s", c->data->plan.title, where,
                            format_actual(c, c->first, "unwritten", actual),
                            format_number(c->buffer->type, m->expected, expected));
}

static void advise_plainly(const LabMismatch *m, LabFinding *finding)
{
    if (m->unwritten)
        lab_advise(finding,
                   m->row || m->column
                       ? "This cell was never written. Does the launch cover every cell, "
                         "with its blocks rounded up?"
                       : "The first cell was never written. Does a kernel run, and store?");
    else
        lab_advise(finding, isnan(m->actual) ? "NaN comes of a cell that was read before it was "
                                               "written, of 0 / 0, or of infinities."
                                             : "Work this cell out by hand.");
}

static void report(const Comparison *c, LabVerdict *verdict)
{
    const LabType type = c->buffer->type;
    const size_t row = c->first / c->buffer->columns, column = c->first % c->buffer->columns;
    LabAnswer answer = new_answer(c->buffer);
    answer_row(c, row, &answer);
    const LabExpected expected = expected_at(c, &answer, column);
    LabMismatch m = {c->data,
                     row,
                     column,
                     lab_cell(type, c->actual, c->first),
                     expected.value,
                     lab_cell_is_unwritten(type, c->actual, c->first),
                     lab_problem.expect_row ? &answer : NULL,
                     column,
                     true};
    LabFinding *finding = name_wrong_cell(c, &m, verdict);
    lab_point_at((const char *)c->actual + c->first * lab_type_bytes(type));
    if (lab_problem.advise)
        lab_problem.advise(&m, finding);
    else
        advise_plainly(&m, finding);
    if (m.shows_table)
        show_table(c, &answer, m.shown, finding);
    if (m.shows_table && expected.bound > 0 && isfinite(m.actual - m.expected))
        lab_detail(finding, "It is off by %.3g, and may be off by %.3g.\n",
                   fabs(m.actual - m.expected), expected.bound);
    if (c->rows > 1 || (!lab_problem.advise && c->buffer->columns > SHOWN_COLUMNS))
        lab_picture_show(&c->picture, finding);
    free_answer(&answer);
}

void lab_compare(const LabData *data, LabVerdict *verdict)
{
    if (!lab_problem.expect_cell && !lab_problem.expect_row)
        lab_die("the problem has none of expect_cell, expect_row and judge");
    const int output = only_output(&data->plan);
    const LabBuffer *buffer = &data->plan.buffers[output];
    Comparison c = {data, buffer, buffer->rows ? buffer->rows : 1, data->after[output],
                    .first = SIZE_MAX};
    for (size_t row = 0; row < c.rows; row++)
        c.rows_made += any_was_made(&c, row);
    lab_picture_begin(&c.picture, c.rows, buffer->columns);

    // A cell may cost far more than its size says, as in a product of matrices.
    const size_t share = c.rows / ((size_t)ROWS_PER_THREAD * (size_t)lab_thread_count()) + 1;
    const bool is_small = lab_buffer_cells(buffer) + data->plan.operations < LAB_GRAIN;
    if (c.rows == 1 && !lab_problem.expect_row)
        lab_parallel(buffer->columns, LAB_GRAIN, compare_columns, &c);
    else
        lab_parallel(c.rows, is_small ? c.rows : share, compare_rows, &c);
    if (c.first != SIZE_MAX)
        report(&c, verdict);
    else if (data->sample.first)
        lab_sample_require_cover(&data->sample,
                                 (LabCells){c.rows, buffer->columns, lab_type_bytes(buffer->type),
                                            lab_type_bytes(buffer->type)},
                                 verdict);
}
