#include "emu/models/steps/symbols.h"

#include <stdlib.h>

enum { MAX_ORIGINS = 4 };

typedef struct {
    StepsSymbols *symbols;
    const PtxFunction *ptx;
    StepsScopes *scopes;
    const char *function;
    uint32_t begin, end;
} Scope;

// An inlined copy, or a definition apart from its declaration, leaves these to its origin.
static DwarfEntry with_origin(const Dwarf *dwarf, const DwarfEntry *entry)
{
    DwarfEntry whole = *entry;
    for (int i = 0; i < MAX_ORIGINS && (entry = dwarf_entry_at(dwarf, entry->origin)); i++) {
        whole.name = whole.name ? whole.name : entry->name;
        whole.linkage_name = whole.linkage_name ? whole.linkage_name : entry->linkage_name;
        whole.type = whole.type ? whole.type : entry->type;
        whole.file = whole.file ? whole.file : entry->file;
        whole.line = whole.line ? whole.line : entry->line;
    }
    return whole;
}

StepsSymbols *steps_symbols_new(const EmuModule *module)
{
    StepsSymbols *symbols = emu_zeroed(1, sizeof *symbols);
    symbols->module = module;
    symbols->dwarf = dwarf_read(module->ptx);
    symbols->functions = emu_zeroed(module->ptx->functions.count, sizeof(StepsScopes *));
    const Dwarf *dwarf = &symbols->dwarf;
    for (uint32_t i = 0; i < dwarf->entries.count; i++) {
        const DwarfEntry *entry = &dwarf->entries.items[i];
        if (entry->tag == DW_TAG_variable && entry->location.home == DWARF_MEMORY)
            emu_table_set(&symbols->entries, dwarf_symbol(dwarf, entry->location.symbol), 0, i + 1);
        if (entry->tag != DW_TAG_subprogram || !entry->begin)
            continue;
        const DwarfEntry whole = with_origin(dwarf, entry);
        const char *name = whole.linkage_name ? whole.linkage_name : whole.name;
        if (name)
            emu_table_set(&symbols->entries, emu_text(name), 0, i + 1);
    }
    return symbols;
}

void steps_symbols_free(StepsSymbols *symbols)
{
    for (uint32_t i = 0; i < symbols->module->ptx->functions.count; i++) {
        if (!symbols->functions[i])
            continue;
        free(symbols->functions[i]->variables.items);
        free(symbols->functions[i]->bindings.items);
        free(symbols->functions[i]);
    }
    free((void *)symbols->functions);
    free(symbols->entries.slots);
    dwarf_free(&symbols->dwarf);
    free(symbols);
}

static const DwarfEntry *entry_named(const StepsSymbols *symbols, const char *name)
{
    const uint32_t number = emu_table_get(&symbols->entries, emu_text(name), 0);
    return number ? &symbols->dwarf.entries.items[number - 1] : NULL;
}

uint32_t steps_type_of_symbol(const StepsSymbols *symbols, const PtxVariable *variable)
{
    const DwarfEntry *entry = entry_named(symbols, variable->name);
    return entry ? with_origin(&symbols->dwarf, entry).type : 0;
}

static uint32_t position_of(const Scope *scope, uint32_t label, uint32_t if_unknown)
{
    const uint32_t number = emu_table_get(&scope->symbols->module->ptx->debug_names,
                                          dwarf_symbol(&scope->symbols->dwarf, label), 0);
    return number ? number - 1 : if_unknown;
}

static void add_binding(const Scope *scope, DwarfLocation location, uint32_t begin, uint32_t end)
{
    StepsBinding binding = {scope->scopes->variables.count, begin, end,
                            location.home == DWARF_CONSTANT, location.value};
    if (location.home == DWARF_REGISTER) {
        const EmuText stem = {location.name, strcspn(location.name, "0123456789")};
        const uint32_t first = emu_table_get(&scope->symbols->module->ptx->debug_names, stem,
                                             scope->ptx->first_location);
        if (!first)
            return;
        binding.value = first - 1 + strtoul(location.name + stem.length, NULL, 10);
    }
    if (location.home == DWARF_REGISTER || binding.is_constant)
        EMU_PUSH(scope->scopes->bindings, binding);
}

static bool lies_in_frame(const Scope *scope, DwarfLocation location)
{
    static const char depot[] = "__local_depot";
    return location.home == DWARF_MEMORY &&
           !strncmp(dwarf_symbol(&scope->symbols->dwarf, location.symbol).start, depot,
                    strlen(depot));
}

static void add_variable(const Scope *scope, const DwarfEntry *entry, int parameter)
{
    Dwarf *dwarf = &scope->symbols->dwarf;
    const EmuModule *module = scope->symbols->module;
    const DwarfEntry whole = with_origin(dwarf, entry);
    if (!whole.name || whole.file >= module->ptx->files.count ||
        module->files[whole.file].in_toolkit)
        return;
    const StepsVariable variable = {
        .name = whole.name,
        .function = scope->function,
        .file = module->files[whole.file].path,
        .line = whole.line,
        .begin = scope->begin,
        .end = scope->end,
        .type = steps_type_at(dwarf, whole.type),
        .parameter = parameter,
        .in_frame = lies_in_frame(scope, entry->location),
        .is_constant = entry->location.home == DWARF_CONSTANT,
        .value = entry->location.value,
    };
    const uint32_t earlier_bindings = scope->scopes->bindings.count;
    if (variable.type.field_count == 1 && !variable.is_constant) {
        add_binding(scope, entry->location, 0, UINT32_MAX);
        for (uint32_t i = 0; i < entry->range_count; i++) {
            const DwarfRange range = dwarf->ranges.items[entry->first_range + i];
            add_binding(scope, range.location, position_of(scope, range.begin, UINT32_MAX),
                        position_of(scope, range.end, 0));
        }
    }
    if (variable.type.field_count && (variable.in_frame || variable.is_constant || parameter >= 0 ||
                                      scope->scopes->bindings.count > earlier_bindings))
        EMU_PUSH(scope->scopes->variables, variable);
}

static void add_scope(Scope scope, const DwarfEntry *entry)
{
    scope.begin = position_of(&scope, entry->begin, scope.begin);
    scope.end = position_of(&scope, entry->end, scope.end);
    if (entry->tag != DW_TAG_lexical_block)
        scope.function = with_origin(&scope.symbols->dwarf, entry).name;
    const bool is_kernel = entry->tag == DW_TAG_subprogram && scope.ptx->is_kernel;
    int parameters = 0;
    DWARF_EACH_CHILD(child, entry)
    {
        if (child->tag == DW_TAG_formal_parameter)
            add_variable(&scope, child, is_kernel ? parameters++ : -1);
        else if (child->tag == DW_TAG_variable)
            add_variable(&scope, child, -1);
    }
    DWARF_EACH_CHILD(child, entry)
    {
        if (child->tag == DW_TAG_lexical_block || child->tag == DW_TAG_inlined_subroutine)
            add_scope(scope, child);
    }
}

const StepsScopes *steps_scopes_of(StepsSymbols *symbols, const EmuFunction *function)
{
    StepsScopes **scopes = &symbols->functions[function - symbols->module->functions];
    if (*scopes)
        return *scopes;
    *scopes = emu_zeroed(1, sizeof **scopes);
    const DwarfEntry *entry = entry_named(symbols, function->ptx->name);
    if (entry)
        add_scope((Scope){symbols, function->ptx, *scopes, .end = UINT32_MAX}, entry);
    return *scopes;
}
