// What the writers of JSON share.
#ifndef EMU_JSON_H
#define EMU_JSON_H

#include <stdio.h>

// With its quotes. NULL is the empty string.
void emu_json_string(FILE *out, const char *text);

#endif
