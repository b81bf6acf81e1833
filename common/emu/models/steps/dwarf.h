// The DWARF 2 that nvcc -G writes into PTX, as a tree of entries.
//
// Its sections are assembler text, in which an address is a name: a label, or a variable. Each name
// gets a number from 1, which stands for it here. Whatever cannot be read is left out.
#ifndef EMU_STEPS_DWARF_H
#define EMU_STEPS_DWARF_H

#include "emu/ptx/ptx.h"

// The standard's numbers.
enum {
    DW_TAG_array_type = 0x01,
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_formal_parameter = 0x05,
    DW_TAG_lexical_block = 0x0b,
    DW_TAG_member = 0x0d,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_reference_type = 0x10,
    DW_TAG_structure_type = 0x13,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_inheritance = 0x1c,
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subrange_type = 0x21,
    DW_TAG_base_type = 0x24,
    DW_TAG_const_type = 0x26,
    DW_TAG_subprogram = 0x2e,
    DW_TAG_variable = 0x34,
    DW_TAG_volatile_type = 0x35,
    DW_TAG_restrict_type = 0x37,
    DW_TAG_rvalue_reference_type = 0x42,
};
enum { DW_ATE_boolean = 2, DW_ATE_float = 4, DW_ATE_signed = 5, DW_ATE_signed_char = 6 };

typedef enum { DWARF_NOWHERE, DWARF_REGISTER, DWARF_MEMORY, DWARF_CONSTANT } DwarfHome;

typedef struct {
    DwarfHome home;
    char name[9];    // Of the register, such as "%r12".
    uint32_t symbol; // The variable that it lies in.
    uint64_t value;  // The constant, or the offset into that variable or into a structure.
} DwarfLocation;

// A location that holds from one label up to another.
typedef struct {
    uint32_t begin, end;
    DwarfLocation location;
} DwarfRange;

typedef struct {
    uint32_t offset, tag;
    uint32_t size; // In entries: itself and its descendants, which follow it.
    const char *name, *linkage_name;
    uint32_t type, origin; // The offsets of other entries; 0 for none.
    uint32_t file, line, bytes, encoding, count;
    uint32_t begin, end; // Labels.
    bool is_declaration, is_bit_field;
    DwarfLocation location;
    uint32_t first_range, range_count;
} DwarfEntry;

typedef struct {
    EMU_ARRAY(DwarfEntry) entries; // By offset.
    EMU_ARRAY(DwarfRange) ranges;
    EMU_ARRAY(EmuText) symbols;
    EmuArena arena;
} Dwarf;

// The module must outlive the result.
Dwarf dwarf_read(const PtxModule *module);
void dwarf_free(Dwarf *dwarf);

// NULL if none begins at that offset.
const DwarfEntry *dwarf_entry_at(const Dwarf *dwarf, uint32_t offset);

// Empty for a number that is no name's.
EmuText dwarf_symbol(const Dwarf *dwarf, uint32_t number);

#define DWARF_EACH_CHILD(child, parent)                                                            \
    for (const DwarfEntry *(child) = (parent) + 1; (child) < (parent) + (parent)->size;            \
         (child) += (child)->size)

#endif
