// What the source says about the variables in a call. It is read as text, with no compiler, so
// wherever there is doubt the answer is the one that raises no finding.
#ifndef EMU_SOURCE_VARIABLES_H
#define EMU_SOURCE_VARIABLES_H

#include "emu/base/source_text.h"

// Whether the call's result goes into a local variable that then ends, or is given another value,
// before anything can read it.
bool emu_source_stores_unread(EmuSources *sources, EmuPlace place, const char *function);

// Whether the line gives a member of a struct a value that is not made from its old one.
bool emu_source_assigns_member(EmuSources *sources, EmuPlace place);

typedef enum {
    EMU_ARGUMENT_OTHER,
    EMU_ARGUMENT_DECIMAL,      // A whole number, written out in base 10.
    EMU_ARGUMENT_REAL,         // A floating-point constant other than zero.
    EMU_ARGUMENT_REAL_NAME,    // A float or double variable.
    EMU_ARGUMENT_WIDE_POINTER, // A variable that points to numbers of more than one byte.
} EmuArgumentKind;

// `position` counts from 0.
EmuArgumentKind emu_source_argument_kind(EmuSources *sources, EmuPlace place, const char *function,
                                         int position);

#endif
