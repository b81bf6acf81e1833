// The dimensions of a __shared__ array, which PTX forgets, read from its declaration as text. They
// only put an index into the programmer's words, so in any doubt there is no answer.
#ifndef EMU_SOURCE_SHAPES_H
#define EMU_SOURCE_SHAPES_H

#include "emu/base/source_text.h"

enum { EMU_MAX_SHAPE_RANK = 4 };

typedef struct {
    uint32_t rank; // 0 if it is not known to have several dimensions.
    uint32_t sizes[EMU_MAX_SHAPE_RANK];
    uint32_t element_bytes;
} EmuShape;

// For the array of this name and size that is in use at `place`. Its sizes may be sums and products
// of numbers, of the file's macros and constants, and of one name that the file does not fix, such
// as a template's parameter.
EmuShape emu_source_shared_shape(EmuSources *sources, EmuPlace place, const char *name,
                                 uint32_t bytes);

#endif
