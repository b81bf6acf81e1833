// Guessing what went wrong from where a wrong cell's value came from. Inputs seldom repeat.
#include "problem.h"

#include <math.h>

enum { TILE = 32, LEAST_TILE = 4, MOST_TILE = 256 };

typedef struct {
    size_t row, column;
} Place;

// Returns whether the input holds the value.
static bool find_in_input(const LabData *data, double value, Place *place)
{
    const LabBuffer *in = &data->plan.buffers[IN];
    const float *cells = data->before[IN];
    for (size_t i = 0; i < in->rows * in->columns; i++)
        if (cells[i] == value) {
            *place = (Place){i / in->columns, i % in->columns};
            return true;
        }
    return false;
}

// Whether, for some size of tile, `from` lies in the tile of `tile` at the offset of `offset`.
static bool mixes(Place from, Place tile, Place offset)
{
    for (size_t side = LEAST_TILE; side <= MOST_TILE; side *= 2)
        if (from.row == tile.row / side * side + offset.row % side &&
            from.column == tile.column / side * side + offset.column % side)
            return true;
    return false;
}

static void name_misplaced(const LabMismatch *m, Place from, LabFinding *finding)
{
    const size_t rows = m->data->plan.sizes[0], columns = m->data->plan.sizes[1];
    const Place here = {m->row, m->column}, wanted = {m->column, m->row};
    const size_t to_index = here.row * rows + here.column;
    const size_t from_index = from.row * columns + from.column;
    lab_advise(finding, "That is in[%zu][%zu], and should be in[%zu][%zu]. ", from.row, from.column,
               wanted.row, wanted.column);
    if (rows != columns && (from.column * columns + from.row == to_index ||
                            wanted.row * rows + wanted.column == from_index))
        lab_advise(finding, "It would be right in a square matrix. A row of `in` has `columns` "
                            "cells, but a row of `out` has `rows`.");
    else if (from_index == to_index || mixes(from, wanted, here))
        lab_advise(finding, "It was copied, and not turned. What goes into a tile by rows must "
                            "come out by columns.");
    else if (mixes(from, here, wanted))
        lab_advise(finding, "Its tile was turned, but not moved. The tile at (top, left) of `in` "
                            "belongs at (left, top) of `out`.");
    else
        lab_advise(finding, "Follow that cell through your indices: which thread loads it, and "
                            "which stores it?");
}

static void name_unwritten(const LabMismatch *m, LabFinding *finding)
{
    if (m->row == 0 && m->column == 0)
        lab_advise(finding, "The output was never written. Does a kernel run, with at least one "
                            "block, and store?");
    else if (m->row % TILE == 0 && m->column % TILE == 0)
        lab_advise(finding, "A tile was never written. Are the tiles rounded up both ways? Does "
                            "the one at (top, left) of `in` go to (left, top) of `out`?");
    else
        lab_advise(finding, "Part of a tile was never written. Does each warp loop over its rows, "
                            "and is the store's guard for the shape of `out`?");
}

void transpose_advise(LabMismatch *m, LabFinding *finding)
{
    Place from;
    if (m->unwritten)
        name_unwritten(m, finding);
    else if (find_in_input(m->data, m->actual, &from))
        name_misplaced(m, from, finding);
    else if (m->actual == trunc(m->expected) || lab_is_close(m->actual / m->expected, 1, 0.01))
        lab_advise(finding, "The right value was rounded on its way. Is the tile made of floats?");
    else
        lab_advise(finding, "That value is nowhere in the input. Does each load step by `columns` "
                            "from row to row? What goes into a tile by rows must come out by "
                            "columns, after a barrier, or no thread may have loaded it.");
}
