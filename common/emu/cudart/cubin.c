#include "emu/cudart/cubin.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define LINE_START "\n// resources of "

enum {
    // A record in .nv.info is a format, an attribute and 16 bits: the size of what follows, in
    // this format, and otherwise the value.
    FORMAT_SIZED = 4,
    ATTRIBUTE_FRAME_SIZE = 0x11,
    ATTRIBUTE_STACK_SIZE = 0x12, // With the frames of the functions that it calls.
    ATTRIBUTE_REGISTERS = 0x2F,

    // From 9.0 on, a kernel's shared section begins with what the system keeps for itself.
    RESERVED_SHARED_BYTES = 1024,
};

typedef struct {
    const uint8_t *start;
    size_t bytes;
} Span;

static Span part_of(Span whole, uint64_t offset, uint64_t bytes)
{
    const bool inside = offset <= whole.bytes && bytes <= whole.bytes - offset;
    return inside ? (Span){whole.start + offset, bytes} : (Span){0};
}

static bool read_at(Span span, uint64_t offset, void *to, size_t bytes)
{
    const Span part = part_of(span, offset, bytes);
    return part.start && memcpy(to, part.start, bytes);
}

static const char *string_at(Span strings, uint32_t offset)
{
    const bool ends =
        offset < strings.bytes && memchr(strings.start + offset, 0, strings.bytes - offset);
    return ends ? (const char *)strings.start + offset : "";
}

// All zeros if there is none with this name.
static Elf64_Shdr section_named(Span file, const char *prefix, const char *rest)
{
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    if (!read_at(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_at(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
        return (Elf64_Shdr){0};
    const Span strings = part_of(file, names.sh_offset, names.sh_size);
    const size_t lead = strlen(prefix), tail = strlen(rest);
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!read_at(file, header.e_shoff + i * sizeof section, &section, sizeof section))
            break;
        // A module of many kernels has thousands of sections, so most are dismissed by one byte.
        const Span name = part_of(strings, section.sh_name, lead + tail + 1);
        if (name.start && !name.start[lead + tail] && !memcmp(name.start, prefix, lead) &&
            !memcmp(name.start + lead, rest, tail))
            return section;
    }
    return (Elf64_Shdr){0};
}

static Span contents_of(Span file, const char *name)
{
    const Elf64_Shdr section = section_named(file, name, "");
    return part_of(file, section.sh_offset, section.sh_size);
}

const uint8_t *emu_elf_section(const uint8_t *file, size_t file_bytes, const char *name,
                               size_t *bytes)
{
    const Span contents = contents_of((Span){file, file_bytes}, name);
    *bytes = contents.bytes;
    return contents.bytes ? contents.start : NULL;
}

// 0 if the symbol lacks it.
static uint32_t attribute_of(Span info, uint32_t symbol, uint8_t attribute)
{
    struct {
        uint8_t format, attribute;
        uint16_t bytes;
    } head;
    struct {
        uint32_t symbol, value;
    } body;
    for (size_t at = 0; read_at(info, at, &head, sizeof head);
         at += sizeof head + (head.format == FORMAT_SIZED ? head.bytes : 0))
        if (head.format == FORMAT_SIZED && head.attribute == attribute &&
            read_at(info, at + sizeof head, &body, sizeof body) && body.symbol == symbol)
            return body.value;
    return 0;
}

void emu_cubin_write_resources(FILE *out, const uint8_t *cubin, size_t bytes, int architecture)
{
    const Span file = {cubin, bytes};
    if (contents_of(file, ".debug_info").bytes)
        return;
    const Span symbols = contents_of(file, ".symtab"), names = contents_of(file, ".strtab");
    const Span info = contents_of(file, ".nv.info");
    Elf64_Sym symbol;
    for (uint32_t i = 0; read_at(symbols, i * sizeof symbol, &symbol, sizeof symbol); i++) {
        const uint32_t registers = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC
                                       ? attribute_of(info, i, ATTRIBUTE_REGISTERS)
                                       : 0;
        if (!registers)
            continue;
        const char *name = string_at(names, symbol.st_name);
        uint32_t shared = section_named(file, ".nv.shared.", name).sh_size;
        if (architecture >= 90 && shared >= RESERVED_SHARED_BYTES)
            shared -= RESERVED_SHARED_BYTES;
        uint32_t local = attribute_of(info, i, ATTRIBUTE_STACK_SIZE);
        if (local == UINT32_MAX) // Recursion leaves it unknown.
            local = attribute_of(info, i, ATTRIBUTE_FRAME_SIZE);
        fprintf(out, LINE_START "%s %u %u %u\n", name, registers, local, shared);
    }
}

EmuResources emu_cubin_find_resources(const char *text, const char *mangled_name)
{
    enum { MOST_REGISTERS = 255 };
    const size_t length = strlen(mangled_name), lead = strlen(LINE_START);
    EmuResources best = {0};
    for (const char *at = text; length && at && (at = strstr(at, mangled_name)); at++) {
        if ((size_t)(at - text) < lead || memcmp(at - lead, LINE_START, lead) != 0 ||
            at[length] != ' ')
            continue;
        char *next;
        EmuResources found = {.registers = strtoul(at + length, &next, 10)};
        found.local_bytes = strtoul(next, &next, 10);
        found.shared_bytes = strtoul(next, &next, 10);
        if (found.registers <= MOST_REGISTERS &&
            (!best.registers || found.registers < best.registers))
            best = found;
    }
    return best;
}

const char *emu_cubin_first_resources(const char *text)
{
    return strstr(text, LINE_START);
}
