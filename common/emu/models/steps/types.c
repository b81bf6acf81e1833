#include "emu/models/steps/types.h"

enum { MAX_NESTING = 32, POINTER_BYTES = 8 };

typedef struct {
    const Dwarf *dwarf;
    StepsField fields[STEPS_MAX_FIELDS];
    uint32_t count;
    bool is_cut;
} Flattening;

// Without typedefs and qualifiers. NULL for void.
static const DwarfEntry *bare(const Dwarf *dwarf, uint32_t offset)
{
    for (int i = 0; i < MAX_NESTING; i++) {
        const DwarfEntry *type = dwarf_entry_at(dwarf, offset);
        if (!type || (type->tag != DW_TAG_typedef && type->tag != DW_TAG_const_type &&
                      type->tag != DW_TAG_volatile_type && type->tag != DW_TAG_restrict_type))
            return type;
        offset = type->type;
    }
    return NULL;
}

static bool is_named(const DwarfEntry *type, const char *name)
{
    return type->name && !strcmp(type->name, name);
}

// 0 unless it is one number or pointer.
static char kind_of(const DwarfEntry *type)
{
    if (type->tag == DW_TAG_pointer_type || type->tag == DW_TAG_reference_type ||
        type->tag == DW_TAG_rvalue_reference_type)
        return 'p';
    if (is_named(type, "__half") || is_named(type, "__nv_bfloat16"))
        return is_named(type, "__half") ? 'h' : 'g';
    if (type->tag == DW_TAG_enumeration_type)
        return 'i';
    if (type->tag != DW_TAG_base_type)
        return 0;
    if (type->encoding == DW_ATE_boolean || type->encoding == DW_ATE_float)
        return type->encoding == DW_ATE_float ? 'f' : 'b';
    return type->encoding == DW_ATE_signed || type->encoding == DW_ATE_signed_char ? 'i' : 'u';
}

// Takes the arrays off a type. Extents beyond the most are multiplied into the last.
static const DwarfEntry *element_of(const Dwarf *dwarf, const DwarfEntry *type, uint32_t *extents,
                                    uint32_t *dimensions)
{
    *dimensions = 0;
    for (int i = 0; type && type->tag == DW_TAG_array_type && i < MAX_NESTING; i++) {
        DWARF_EACH_CHILD(range, type)
        {
            if (*dimensions == STEPS_MAX_DIMENSIONS)
                extents[*dimensions - 1] *= range->count;
            else
                extents[(*dimensions)++] = range->count;
        }
        type = bare(dwarf, type->type);
    }
    return type;
}

static uint32_t bytes_of(const Dwarf *dwarf, const DwarfEntry *type)
{
    uint32_t extents[STEPS_MAX_DIMENSIONS], dimensions;
    const DwarfEntry *element = element_of(dwarf, type, extents, &dimensions);
    uint32_t bytes = !element ? 0 : kind_of(element) == 'p' ? POINTER_BYTES : element->bytes;
    for (uint32_t i = 0; i < dimensions; i++)
        bytes *= extents[i];
    return bytes;
}

static void flatten(Flattening *flat, const DwarfEntry *type, StepsField at, int depth);

static void flatten_array(Flattening *flat, const DwarfEntry *type, StepsField at, int depth)
{
    uint32_t extents[STEPS_MAX_DIMENSIONS], dimensions, count = 1;
    const DwarfEntry *element = element_of(flat->dwarf, type, extents, &dimensions);
    for (uint32_t i = 0; i < dimensions; i++)
        count *= extents[i];
    for (uint32_t index = 0; index < count && index <= STEPS_MAX_FIELDS; index++) {
        StepsField item = at;
        item.offset += index * bytes_of(flat->dwarf, element);
        for (uint32_t i = 0, below = count; i < dimensions; i++) {
            const size_t used = strlen(item.path);
            below /= extents[i];
            snprintf(item.path + used, sizeof item.path - used, "[%u]",
                     below ? index / below % extents[i] : 0);
        }
        flatten(flat, element, item, depth + 1);
    }
}

static void flatten_members(Flattening *flat, const DwarfEntry *type, StepsField at, int depth)
{
    DWARF_EACH_CHILD(member, type)
    {
        if ((member->tag != DW_TAG_member && member->tag != DW_TAG_inheritance) ||
            member->is_declaration || member->is_bit_field)
            continue;
        StepsField item = at;
        const size_t used = strlen(item.path);
        item.offset += member->location.value;
        if (member->tag == DW_TAG_member && member->name)
            snprintf(item.path + used, sizeof item.path - used, ".%s", member->name);
        flatten(flat, bare(flat->dwarf, member->type), item, depth + 1);
    }
}

static void flatten(Flattening *flat, const DwarfEntry *type, StepsField at, int depth)
{
    if (!type || depth == MAX_NESTING || flat->is_cut)
        return;
    if (type->tag == DW_TAG_array_type) {
        flatten_array(flat, type, at, depth);
    } else if (!kind_of(type)) {
        flatten_members(flat, type, at, depth);
    } else if (flat->count == STEPS_MAX_FIELDS) {
        flat->is_cut = true;
    } else {
        at.kind = kind_of(type);
        at.bytes = bytes_of(flat->dwarf, type);
        at.pointee = at.kind == 'p' ? type->type : 0;
        if (at.bytes && at.bytes <= sizeof(uint64_t))
            flat->fields[flat->count++] = at;
    }
}

static StepsType type_of(Dwarf *dwarf, const DwarfEntry *type)
{
    Flattening flat = {.dwarf = dwarf};
    flatten(&flat, type, (StepsField){0}, 0);
    return (StepsType){
        .name = type ? type->name : NULL,
        .bytes = bytes_of(dwarf, type),
        .fields = emu_arena_copy(&dwarf->arena, flat.fields, flat.count * sizeof(StepsField)),
        .field_count = flat.count,
        .is_cut = flat.is_cut,
    };
}

StepsType steps_type_at(Dwarf *dwarf, uint32_t offset)
{
    return type_of(dwarf, bare(dwarf, offset));
}

StepsType steps_element_at(Dwarf *dwarf, uint32_t offset, uint32_t extents[STEPS_MAX_DIMENSIONS],
                           uint32_t *dimensions)
{
    return type_of(dwarf, element_of(dwarf, bare(dwarf, offset), extents, dimensions));
}

uint32_t steps_parts_at(const Dwarf *dwarf, uint32_t offset, StepsPart parts[STEPS_MAX_FIELDS])
{
    const DwarfEntry *whole = bare(dwarf, offset);
    if (!whole || (whole->tag != DW_TAG_structure_type && whole->tag != DW_TAG_class_type))
        return 0;
    uint32_t count = 0;
    bool has_array = false;
    DWARF_EACH_CHILD(member, whole)
    {
        const DwarfEntry *type = bare(dwarf, member->type);
        if ((member->tag != DW_TAG_member && member->tag != DW_TAG_inheritance) ||
            member->is_declaration || !type)
            continue;
        if (count == STEPS_MAX_FIELDS || member->is_bit_field)
            return 0;
        has_array |= type->tag == DW_TAG_array_type;
        StepsPart *part = &parts[count++];
        *part = (StepsPart){"", member->type, member->location.value, bytes_of(dwarf, type)};
        snprintf(part->path, sizeof part->path, ".%s", member->name ? member->name : "base");
    }
    return has_array ? count : 0;
}

void steps_put_type(StepsOutput *out, const StepsType *type)
{
    steps_begin_list(out);
    steps_put_text(out, type->name);
    steps_put_number(out, type->bytes);
    steps_begin_list(out);
    for (const StepsField *field = type->fields; field < type->fields + type->field_count;
         field++) {
        steps_begin_list(out);
        steps_put_text(out, field->path);
        steps_put_text(out, (const char[]){field->kind, '\0'});
        steps_put_number(out, field->offset);
        steps_put_number(out, field->bytes);
        steps_end_list(out);
    }
    steps_end_list(out);
    steps_put_number(out, type->is_cut);
    steps_end_list(out);
}
