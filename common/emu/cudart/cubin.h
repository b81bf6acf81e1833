// What ptxas gave each kernel, which PTX alone does not tell. It is read from a cubin, and kept as
// lines of comment so that it can travel with a module's PTX.
#ifndef EMU_CUBIN_H
#define EMU_CUBIN_H

#include <stdio.h>

#include "emu/ir/kernel.h"

// Writes a line for each kernel. A -G cubin gives none: its kernels take far more registers than
// the same code does when optimised.
void emu_cubin_write_resources(FILE *out, const uint8_t *cubin, size_t bytes, int architecture);

// A kernel's resources, from a text with such lines, which may be NULL; all zeros if it has none.
// Where static kernels of several files share the name, the most frugal counts.
EmuResources emu_cubin_find_resources(const char *text, const char *mangled_name);

// Where such lines begin in a long text, or NULL.
const char *emu_cubin_first_resources(const char *text);

// A section of any ELF file, such as an executable. NULL if there is none, or it lies outside.
const uint8_t *emu_elf_section(const uint8_t *file, size_t file_bytes, const char *name,
                               size_t *bytes);

#endif
