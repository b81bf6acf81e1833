// The part of a run that is recorded, written as words with spaces between:
//
//     L2-4     launches 2 to 4, counted from 1
//     B0-3     blocks 0 to 3, by their index in the grid
//     B3,1,0   the block with these coordinates
//     W1-1     warp 1 of each
//     F500     from the window's step 500 on, counted from 0
//
// Words with one letter add up, and a letter that is absent stands for all.
#ifndef EMU_STEPS_WINDOW_H
#define EMU_STEPS_WINDOW_H

#include "emu/base/heap.h"

#include <stdbool.h>

typedef struct {
    char letter;
    bool is_point;
    uint64_t numbers[3]; // The coordinates, or else the first and the last.
} StepsRange;

typedef struct {
    EMU_ARRAY(StepsRange) ranges;
    uint64_t first_step;
} StepsWindow;

// The caller frees `ranges`, whether or not the text is valid.
bool steps_window_parse(StepsWindow *window, const char *text);

// `point` is a block's coordinates, or NULL.
bool steps_window_has(const StepsWindow *window, char letter, uint64_t number,
                      const uint32_t *point);

#endif
