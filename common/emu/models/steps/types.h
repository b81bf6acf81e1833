// A type of the source, flattened into the numbers and pointers that it holds.
#ifndef EMU_STEPS_TYPES_H
#define EMU_STEPS_TYPES_H

#include "emu/models/steps/dwarf.h"
#include "emu/models/steps/output.h"

enum { STEPS_MAX_FIELDS = 64, STEPS_MAX_DIMENSIONS = 4, STEPS_PATH_BYTES = 48 };

typedef struct {
    char path[STEPS_PATH_BYTES]; // Such as ".x" or "[2].y"; empty if it is the whole.
    char kind; // 'i'nt, 'u'nsigned, 'b'ool, 'f'loat, 'h'alf, 'g' for bfloat16, or 'p'ointer.
    uint32_t offset, bytes;
    uint32_t pointee; // The offset of that type's entry.
} StepsField;

typedef struct {
    const char *name;
    uint32_t bytes;
    const StepsField *fields; // The first STEPS_MAX_FIELDS.
    uint32_t field_count;
    bool is_cut; // It has more.
} StepsType;

// The type whose entry is at that offset. It has no fields if nothing is known of it.
StepsType steps_type_at(Dwarf *dwarf, uint32_t offset);

// The same for an array's element, with its extents from the outermost in. Any other type is its
// own element, and has none.
StepsType steps_element_at(Dwarf *dwarf, uint32_t offset, uint32_t extents[STEPS_MAX_DIMENSIONS],
                           uint32_t *dimensions);

typedef struct {
    char path[STEPS_PATH_BYTES];
    uint32_t type, offset, bytes;
} StepsPart;

// The members of a structure that holds arrays, each of which is best seen as an array of its own.
// Returns how many; 0 for any other type, or if there are more than STEPS_MAX_FIELDS.
uint32_t steps_parts_at(const Dwarf *dwarf, uint32_t offset, StepsPart parts[STEPS_MAX_FIELDS]);

void steps_put_type(StepsOutput *out, const StepsType *type);

#endif
