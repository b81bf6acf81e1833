// Writes records: each is a JSON array on a line of its own. The commas come by themselves.
#ifndef EMU_STEPS_OUTPUT_H
#define EMU_STEPS_OUTPUT_H

#include "emu/base/rows.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    size_t bytes; // So far, but for escapes.
    bool follows; // The next item is not the first of its list.
} StepsOutput;

void steps_begin_record(StepsOutput *out, const char *kind);
void steps_end_record(StepsOutput *out);
void steps_begin_list(StepsOutput *out);
void steps_end_list(StepsOutput *out);

void steps_put_number(StepsOutput *out, int64_t number);
void steps_put_numbers(StepsOutput *out, const uint32_t *numbers, uint32_t count);
void steps_put_text(StepsOutput *out, const char *text); // NULL is written as "".
void steps_put_base64(StepsOutput *out, const uint8_t *bytes, size_t count);

// As its low and its high word, since a JavaScript number has only 53 bits.
void steps_put_address(StepsOutput *out, uint64_t address);

// The words of some lanes: one number if all agree; [lane 0's, stride] if more than two lanes rise
// evenly, modulo 2^32; or else a list with an item for each.
void steps_put_row(StepsOutput *out, const uint32_t words[EMU_WARP_SIZE], uint32_t lanes);

#endif
