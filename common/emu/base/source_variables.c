#include "emu/base/source_variables.h"

#include <stdlib.h>

#include "emu/base/source_scan.h"
#include "emu/base/table.h"

typedef struct {
    const char *name; // NULL if none was found.
    EmuText type;     // Its last word.
    int stars;
} Declaration;

// The type of `const unsigned int a, *b;`, from the statement's start.
static EmuText type_of_list(const char *at)
{
    EmuText type = {0}, latest = {0};
    for (EmuText word; (word = word_at(at = skip_space(at))).length; at += word.length) {
        type = latest;
        latest = word;
    }
    return *at == '*' ? latest : type;
}

static Declaration declaration_at(const char *name)
{
    Declaration found = {.name = name};
    const char *before = last_before(name);
    for (; *before == '*'; before = last_before(before))
        found.stars++;
    if (*before == ',' && statement_start(name)[-1] != '(')
        found.type = type_of_list(statement_start(name));
    else
        found.type = word_ending(before);
    const bool declares = found.type.length && !is_among(found.type, " else do return case ");
    return declares ? found : (Declaration){0};
}

// The nearest one at or before this use of the name.
static Declaration declaration_of(const EmuSources *sources, EmuText name)
{
    for (const char *at = name.start; name.length && at > sources->code; at--)
        if (stands_at(at, name) && declaration_at(at).name)
            return declaration_at(at);
    return (Declaration){0};
}

// The '}' that ends a variable's scope; NULL for any but an automatic variable in a block.
static const char *scope_end(const EmuSources *sources, Declaration variable)
{
    const char *open = statement_start(variable.name), *close = variable.name;
    if (open[-1] == '(' || mentions_any(open, variable.name, " static extern thread_local "))
        return NULL;
    for (int depth = 0; depth >= 0; depth += (*open == '}') - (*open == '{'))
        if (--open == sources->code)
            return NULL;
    const char *head = last_before(open);
    if (!strchr(");{}", *head) && !is_among(word_ending(head), " else do try const "))
        return NULL;
    for (int depth = 0; depth >= 0; depth += (*close == '{') - (*close == '}'))
        if (!*++close)
            return NULL;
    return close;
}

static bool is_assigned(const char *name)
{
    const char *next = skip_space(name + word_at(name).length);
    return next[0] == '=' && next[1] != '=';
}

// A macro that is given no variable, such as `CHECK();` or `CHECK("launch");`, may read any.
static bool is_bare_macro(const char *at)
{
    const EmuText word = word_at(at);
    if (in_identifier(at[-1]) || !isupper((unsigned char)*at) || !strchr(";{}", *last_before(at)))
        return false;
    const char *next = skip_space(at + word.length);
    return *next == ';' || (*next == '(' && *skip_space(next + 1) == ')');
}

// The first place from `at` up to `end` at which the variable may be read, or `end`.
static const char *next_read(const char *at, const char *end, EmuText name)
{
    while (at < end && !is_bare_macro(at) && !(stands_at(at, name) && !is_assigned(at)))
        at++;
    return at;
}

// Whether straight code from `at` gives the variable another value before `end`.
static bool is_overwritten(const char *at, const char *end, EmuText name)
{
    const char *next = at;
    while (next < end && !stands_at(next, name) && !strchr("{}?", *next))
        next++;
    return next < end && stands_at(next, name) && *last_before(next) == ';' &&
           skip_to(next, ";") <= end &&
           !mentions_any(at, next, " else break continue goto return case default ");
}

static bool a_directive_mentions(const EmuSources *sources, EmuText name)
{
    for (const char *at = sources->directives + 1; *at; at++)
        if (stands_at(at, name))
            return true;
    return false;
}

// A pointer, a reference or a lambda can read the variable later, under another name.
static bool may_have_alias(const char *at, const char *end, EmuText name)
{
    for (; (at = next_read(at, end, name)) < end; at++)
        if (strchr("&=", *last_before(at)))
            return true;
    return false;
}

bool emu_source_stores_unread(EmuSources *sources, EmuPlace place, const char *function)
{
    const char *open = emu_source_find_arguments(sources, place, function);
    const char *close = open ? skip_to(open + 1, ")") : "";
    if (!*close || *skip_space(close + 1) != ';')
        return false;
    const char *equals = last_before(word_ending(last_before(open)).start);
    const EmuText name = *equals == '=' ? word_ending(last_before(equals)) : emu_text("");
    const Declaration variable = declaration_of(sources, name);
    const char *end = variable.name ? scope_end(sources, variable) : NULL;
    if (!end || end < close || variable.stars || a_directive_mentions(sources, name))
        return false;
    const char *first = variable.name + name.length, *after = skip_space(close + 1);
    if (variable.name != name.start &&
        (!strchr(";{})", *last_before(name.start)) || may_have_alias(first, name.start, name) ||
         memmem(first, name.start - first, "[&", 2)))
        return false;
    const char *read = next_read(after, end, name);
    if (is_overwritten(after, read, name))
        return true;
    const bool may_go_back =
        mentions_any(first, name.start, " for while do ") || mentions_any(first, end, " goto ");
    return read == end && !(may_go_back && next_read(first, end, name) < end);
}

static EmuArgumentKind kind_of_number(const char *at, const char *end)
{
    const size_t digits = strspn(at, "0123456789");
    if (at + digits == end)
        return EMU_ARGUMENT_DECIMAL;
    char *rest;
    const bool is_real =
        strchr(".eE", at[digits]) && strtod(at, &rest) != 0 && rest + strspn(rest, "fFlL") == end;
    return is_real ? EMU_ARGUMENT_REAL : EMU_ARGUMENT_OTHER;
}

static EmuArgumentKind kind_of_name(const EmuSources *sources, EmuText name)
{
    if (is_among(name, " FLT_MAX FLT_MIN DBL_MAX DBL_MIN INFINITY HUGE_VAL HUGE_VALF NAN "))
        return EMU_ARGUMENT_REAL;
    const Declaration variable = declaration_of(sources, name);
    const bool is_real = is_among(variable.type, " float double ");
    if (variable.stars == 0)
        return is_real ? EMU_ARGUMENT_REAL_NAME : EMU_ARGUMENT_OTHER;
    const bool is_whole =
        is_among(variable.type, " short int long unsigned size_t int16_t uint16_t "
                                "int32_t uint32_t int64_t uint64_t ");
    return is_real || is_whole ? EMU_ARGUMENT_WIDE_POINTER : EMU_ARGUMENT_OTHER;
}

EmuArgumentKind emu_source_argument_kind(EmuSources *sources, EmuPlace place, const char *function,
                                         int position)
{
    const char *at = emu_source_find_arguments(sources, place, function);
    // With two such calls on the line, nothing tells which one this is.
    if (!at || memmem(at, strcspn(at, "\n"), function, strlen(function)))
        return EMU_ARGUMENT_OTHER;
    for (; position > 0; position--)
        if (*(at = skip_to(at + 1, ",)")) != ',')
            return EMU_ARGUMENT_OTHER;
    const char *end = last_before(skip_to(at + 1, ",)")) + 1;
    at = skip_space(at + 1);
    at += *at == '-';
    if (isdigit((unsigned char)*at) || *at == '.')
        return kind_of_number(at, end);
    const EmuText name = word_at(at);
    return at + name.length == end ? kind_of_name(sources, name) : EMU_ARGUMENT_OTHER;
}

bool emu_source_assigns_member(EmuSources *sources, EmuPlace place)
{
    const char *line = emu_source_line(sources, place);
    for (const char *at = line ? line : ""; *at && *at != '\n'; at++) {
        const EmuText member = word_at(at + 1);
        if ((*at != '.' && *at != '>') || !member.length || !is_assigned(member.start))
            continue;
        const char *value = member.start + member.length, *end = skip_to(value, ";,");
        return next_read(value, end, member) == end;
    }
    return false;
}
