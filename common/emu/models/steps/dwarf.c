#include "emu/models/steps/dwarf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { UNIT_HEADER_BYTES = 11, MAX_DEPTH = 256, MAX_ABBREVIATIONS = 1 << 16 };

enum {
    DW_AT_location = 0x02,
    DW_AT_name = 0x03,
    DW_AT_byte_size = 0x0b,
    DW_AT_bit_size = 0x0d,
    DW_AT_low_pc = 0x11,
    DW_AT_high_pc = 0x12,
    DW_AT_const_value = 0x1c,
    DW_AT_upper_bound = 0x2f,
    DW_AT_abstract_origin = 0x31,
    DW_AT_count = 0x37,
    DW_AT_data_member_location = 0x38,
    DW_AT_decl_file = 0x3a,
    DW_AT_decl_line = 0x3b,
    DW_AT_declaration = 0x3c,
    DW_AT_encoding = 0x3e,
    DW_AT_specification = 0x47,
    DW_AT_type = 0x49,
    DW_AT_MIPS_linkage_name = 0x2007,
};

enum {
    DW_FORM_addr = 0x01,
    DW_FORM_block2 = 0x03,
    DW_FORM_block4 = 0x04,
    DW_FORM_data2 = 0x05,
    DW_FORM_data4 = 0x06,
    DW_FORM_data8 = 0x07,
    DW_FORM_string = 0x08,
    DW_FORM_block = 0x09,
    DW_FORM_block1 = 0x0a,
    DW_FORM_data1 = 0x0b,
    DW_FORM_flag = 0x0c,
    DW_FORM_sdata = 0x0d,
    DW_FORM_udata = 0x0f,
    DW_FORM_ref_addr = 0x10,
    DW_FORM_ref4 = 0x13,
};

enum {
    DW_OP_addr = 0x03,
    DW_OP_constu = 0x10,
    DW_OP_consts = 0x11,
    DW_OP_plus_uconst = 0x23,
    DW_OP_regx = 0x90,
    DW_OP_stack_value = 0x9f,
};

// Reading past the end gives zeros.
typedef struct {
    const uint8_t *at, *end;
} Bytes;

typedef struct {
    uint64_t number;
    const char *text;
    Bytes block;
} Value;

typedef struct {
    Dwarf *dwarf;
    Bytes info, lists;
    const uint8_t *start;           // Of `info`.
    EMU_ARRAY(Bytes) abbreviations; // By code.
} Reader;

// --- From text to bytes --------------------------------------------------------------------------

// operand = number | name | section ["+" number]
static uint64_t assemble_operand(Dwarf *dwarf, EmuText word)
{
    if (isdigit((unsigned char)*word.start) || *word.start == '-')
        return strtoull(word.start, NULL, 0);
    if (*word.start == '.') {
        const char *plus = memchr(word.start, '+', word.length);
        return plus ? strtoull(plus + 1, NULL, 0) : 0;
    }
    EMU_PUSH(dwarf->symbols, word);
    return dwarf->symbols.count;
}

// text = {(".b8" | ".b16" | ".b32" | ".b64") operand {"," operand}}
static Bytes assemble(Dwarf *dwarf, const PtxModule *module, const char *name)
{
    static const char separators[] = " \t\r\n,";
    const char *text = "";
    for (uint32_t i = 0; i < module->sections.count; i++)
        if (!strcmp(module->sections.items[i].name, name))
            text = module->sections.items[i].text;
    EMU_ARRAY(uint8_t) bytes = {0};
    for (unsigned long width = 0; *(text += strspn(text, separators));) {
        const bool is_comment = !strncmp(text, "//", 2);
        const EmuText word = {text, strcspn(text, is_comment ? "\n" : separators)};
        text += word.length;
        if (!strncmp(word.start, ".b", 2)) {
            width = strtoul(word.start + 2, NULL, 10) / 8;
        } else if (!is_comment && width <= sizeof(uint64_t)) {
            const uint64_t value = assemble_operand(dwarf, word);
            for (unsigned long i = 0; i < width; i++)
                EMU_PUSH(bytes, value >> 8 * i);
        }
    }
    EMU_PUSH(bytes, 0); // Ends a string that is cut short.
    const uint8_t *kept = emu_arena_copy(&dwarf->arena, bytes.items, bytes.count);
    free(bytes.items);
    return (Bytes){kept, kept + bytes.count - 1};
}

// --- Numbers and locations -----------------------------------------------------------------------

static uint64_t take_fixed(Bytes *bytes, int width)
{
    uint64_t value = 0;
    for (int i = 0; i < width && bytes->at < bytes->end; i++)
        value |= (uint64_t)*bytes->at++ << 8 * i;
    return value;
}

static uint64_t take_leb128(Bytes *bytes, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    int shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7)
        value |= ((byte = take_fixed(bytes, 1)) & 0x7f) << shift;
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static Bytes take_block(Bytes *bytes, uint64_t count)
{
    const uint8_t *start = bytes->at;
    bytes->at = count < (uint64_t)(bytes->end - start) ? start + count : bytes->end;
    return (Bytes){start, bytes->at};
}

// A register's number spells its name, the first character highest.
static void spell_register(uint64_t number, char *name)
{
    for (int shift = 56; shift >= 0; shift -= 8)
        if (number >> shift)
            *name++ = (char)(number >> shift);
}

static DwarfLocation location_of(Bytes code)
{
    DwarfLocation location = {0};
    while (code.at < code.end) {
        const uint64_t operation = take_fixed(&code, 1);
        if (operation == DW_OP_regx && !location.home) {
            location.home = DWARF_REGISTER;
            spell_register(take_leb128(&code, false), location.name);
        } else if (operation == DW_OP_addr) {
            location = (DwarfLocation){DWARF_MEMORY, .symbol = take_fixed(&code, 8)};
        } else if (operation == DW_OP_plus_uconst && location.home != DWARF_REGISTER) {
            location.value += take_leb128(&code, false);
        } else if (operation == DW_OP_constu || operation == DW_OP_consts) {
            location.home = DWARF_CONSTANT;
            location.value = take_leb128(&code, operation == DW_OP_consts);
        } else if (operation != DW_OP_stack_value) {
            return (DwarfLocation){0};
        }
    }
    return location;
}

static void read_ranges(Reader *reader, uint64_t offset, DwarfEntry *entry)
{
    Bytes list = reader->lists;
    take_block(&list, offset);
    entry->first_range = reader->dwarf->ranges.count;
    for (;; entry->range_count++) {
        DwarfRange range = {.begin = take_fixed(&list, 8)};
        range.end = take_fixed(&list, 8);
        if (!range.begin && !range.end)
            return;
        range.location = location_of(take_block(&list, take_fixed(&list, 2)));
        EMU_PUSH(reader->dwarf->ranges, range);
    }
}

// --- Entries -------------------------------------------------------------------------------------

// An unknown form has an unknown size, so nothing after it can be read.
static Value take_value(Bytes *info, uint64_t form)
{
    switch (form) {
    case DW_FORM_data1:
    case DW_FORM_flag: return (Value){.number = take_fixed(info, 1)};
    case DW_FORM_data2: return (Value){.number = take_fixed(info, 2)};
    case DW_FORM_data4:
    case DW_FORM_ref4: return (Value){.number = take_fixed(info, 4)};
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref_addr: return (Value){.number = take_fixed(info, 8)};
    case DW_FORM_sdata:
    case DW_FORM_udata: return (Value){.number = take_leb128(info, form == DW_FORM_sdata)};
    case DW_FORM_block1: return (Value){.block = take_block(info, take_fixed(info, 1))};
    case DW_FORM_block2: return (Value){.block = take_block(info, take_fixed(info, 2))};
    case DW_FORM_block4: return (Value){.block = take_block(info, take_fixed(info, 4))};
    case DW_FORM_block: return (Value){.block = take_block(info, take_leb128(info, false))};
    case DW_FORM_string:
        return (Value){.text =
                           (const char *)take_block(info, strlen((const char *)info->at) + 1).at};
    default: info->at = info->end; return (Value){0};
    }
}

static void set_attribute(Reader *reader, DwarfEntry *entry, uint64_t attribute, Value value)
{
    switch (attribute) {
    case DW_AT_name: entry->name = value.text; break;
    case DW_AT_MIPS_linkage_name: entry->linkage_name = value.text; break;
    case DW_AT_byte_size: entry->bytes = value.number; break;
    case DW_AT_bit_size: entry->is_bit_field = true; break;
    case DW_AT_low_pc: entry->begin = value.number; break;
    case DW_AT_high_pc: entry->end = value.number; break;
    case DW_AT_count: entry->count = value.number; break;
    case DW_AT_upper_bound: entry->count = value.number + 1; break;
    case DW_AT_abstract_origin:
    case DW_AT_specification: entry->origin = value.number; break;
    case DW_AT_decl_file: entry->file = value.number; break;
    case DW_AT_decl_line: entry->line = value.number; break;
    case DW_AT_declaration: entry->is_declaration = true; break;
    case DW_AT_encoding: entry->encoding = value.number; break;
    case DW_AT_type: entry->type = value.number; break;
    case DW_AT_data_member_location: entry->location = location_of(value.block); break;
    case DW_AT_const_value:
        entry->location.home = DWARF_CONSTANT;
        entry->location.value = value.block.at ? take_fixed(&value.block, 8) : value.number;
        break;
    case DW_AT_location:
        if (value.block.at)
            entry->location = location_of(value.block);
        else
            read_ranges(reader, value.number, entry);
        break;
    default: break;
    }
}

// abbreviation = code tag has-children {attribute form} 0 0
static void read_abbreviations(Reader *reader, Bytes table)
{
    for (uint64_t code; (code = take_leb128(&table, false)) && code < MAX_ABBREVIATIONS;) {
        while (reader->abbreviations.count <= code)
            EMU_PUSH(reader->abbreviations, (Bytes){0});
        reader->abbreviations.items[code] = table;
        for (uint64_t pair = 1; pair;) {
            pair = take_leb128(&table, false);
            pair |= take_leb128(&table, false);
        }
    }
}

// Reads an entry with its descendants. Returns false at the end of a list of siblings.
static bool read_entry(Reader *reader, int depth)
{
    DwarfEntry entry = {.offset = reader->info.at - reader->start};
    const uint64_t code = take_leb128(&reader->info, false);
    if (!code || code >= reader->abbreviations.count || depth == MAX_DEPTH)
        return false;
    Bytes recipe = reader->abbreviations.items[code];
    entry.tag = take_leb128(&recipe, false);
    const bool has_children = take_fixed(&recipe, 1);
    for (uint64_t attribute; (attribute = take_leb128(&recipe, false));)
        set_attribute(reader, &entry, attribute,
                      take_value(&reader->info, take_leb128(&recipe, false)));
    const uint32_t index = reader->dwarf->entries.count;
    EMU_PUSH(reader->dwarf->entries, entry);
    while (has_children && read_entry(reader, depth + 1))
        continue;
    reader->dwarf->entries.items[index].size = reader->dwarf->entries.count - index;
    return true;
}

// A module is one unit, so an offset into the unit is one into the section.
Dwarf dwarf_read(const PtxModule *module)
{
    Dwarf dwarf = {0};
    Reader reader = {.dwarf = &dwarf, .info = assemble(&dwarf, module, ".debug_info")};
    reader.start = reader.info.at;
    reader.lists = assemble(&dwarf, module, ".debug_loc");
    read_abbreviations(&reader, assemble(&dwarf, module, ".debug_abbrev"));
    take_block(&reader.info, UNIT_HEADER_BYTES);
    read_entry(&reader, 0);
    free(reader.abbreviations.items);
    return dwarf;
}

void dwarf_free(Dwarf *dwarf)
{
    free(dwarf->entries.items);
    free(dwarf->ranges.items);
    free(dwarf->symbols.items);
    emu_arena_free(&dwarf->arena);
}

static int compare_offset(const void *offset, const void *entry)
{
    const uint32_t wanted = *(const uint32_t *)offset, own = ((const DwarfEntry *)entry)->offset;
    return (wanted > own) - (wanted < own);
}

const DwarfEntry *dwarf_entry_at(const Dwarf *dwarf, uint32_t offset)
{
    return dwarf->entries.count ? bsearch(&offset, dwarf->entries.items, dwarf->entries.count,
                                          sizeof(DwarfEntry), compare_offset)
                                : NULL;
}

EmuText dwarf_symbol(const Dwarf *dwarf, uint32_t number)
{
    return number - 1 < dwarf->symbols.count ? dwarf->symbols.items[number - 1] : emu_text("");
}
