#include "emu/base/source_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "emu/base/heap.h"
#include "emu/base/source_scan.h"

enum { MAX_SOURCE_BYTES = 4 << 20 };

EmuSources *emu_sources_new(void)
{
    return emu_zeroed(1, sizeof(EmuSources));
}

void emu_sources_free(EmuSources *sources)
{
    free(sources->path);
    free(sources->code);
    free(sources->directives);
    free(sources);
}

// Just past the comment, literal or directive that begins here; `at` itself if none does.
static char *skip_non_code(char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    const bool quoted = *at == '"' || *at == '\'';
    if (!quoted && *at != '#' && !(at[0] == '/' && at[1] == '/'))
        return at;
    char *end = at + 1;
    while (*end && *end != '\n' && !(quoted && *end == *at))
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return end + (quoted && *end == *at);
}

static void set_code_apart(char *code, char *directives)
{
    for (char *at = code; *at;) {
        const char *end = skip_non_code(at);
        const bool is_directive = *at == '#';
        if (end == at)
            at++;
        for (; at < end; at++) {
            if (is_directive)
                directives[at - code] = *at;
            *at = *at == '\n' ? '\n' : ' ';
        }
    }
}

static const char *code_of(EmuSources *sources, const char *path)
{
    if (sources->path && !strcmp(sources->path, path))
        return sources->code;
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES)
        return NULL;
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    free(sources->path);
    free(sources->code);
    free(sources->directives);
    sources->path = emu_copy_of(path);
    char *code = sources->code = emu_zeroed(1, status.st_size + 2);
    code[0] = ';';
    code[1 + fread(code + 1, 1, status.st_size, file)] = '\0';
    fclose(file);
    sources->directives = memset(emu_zeroed(1, strlen(code) + 1), ' ', strlen(code));
    sources->directives[0] = ';';
    set_code_apart(code, sources->directives);
    return code;
}

const char *emu_source_line(EmuSources *sources, EmuPlace place)
{
    const char *at = place.file ? code_of(sources, place.file) : NULL;
    for (int line = 1; at && line < place.line; line++)
        at = strchr(at + 1, '\n');
    return at ? at + 1 : NULL;
}

// The identifier's first occurrence on the line, or NULL.
static const char *find_identifier(EmuSources *sources, EmuPlace place, const char *identifier)
{
    const char *at = emu_source_line(sources, place);
    if (!at)
        return NULL;
    const EmuText word = emu_text(identifier);
    for (; *at && *at != '\n'; at++)
        if (stands_at(at, word))
            return at;
    return NULL;
}

const char *emu_source_find_arguments(EmuSources *sources, EmuPlace place, const char *function)
{
    const char *name = find_identifier(sources, place, function);
    const char *open = name ? skip_space(name + strlen(function)) : NULL;
    return open && *open == '(' ? open : NULL;
}

static bool ends_keyword(const char *last, const char *keyword)
{
    for (size_t i = strlen(keyword); i > 0; i--)
        if (*last-- != keyword[i - 1])
            return false;
    return !in_identifier(*last);
}

// Whether this ')' ends the head of an `if` or a loop, and not a cast.
static bool closes_condition(const char *code, const char *at)
{
    for (int depth = 0; at > code; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            at = last_before(at);
            return ends_keyword(at, "if") || ends_keyword(at, "for") || ends_keyword(at, "while");
        }
    }
    return false;
}

bool emu_source_mentions(EmuSources *sources, EmuPlace place, const char *identifier)
{
    return find_identifier(sources, place, identifier) != NULL;
}

bool emu_source_calls(EmuSources *sources, EmuPlace place, const char *function)
{
    return emu_source_find_arguments(sources, place, function) != NULL;
}

bool emu_source_discards_result(EmuSources *sources, EmuPlace place, const char *function)
{
    const char *open = emu_source_find_arguments(sources, place, function);
    const char *close = open ? skip_to(open + 1, ")") : "";
    if (!*close || *skip_space(close + 1) != ';')
        return false;
    const char *before = last_before(find_identifier(sources, place, function));
    return strchr(";{}", *before) || ends_keyword(before, "else") || ends_keyword(before, "do") ||
           (*before == ')' && closes_condition(sources->code, before));
}

bool emu_source_output_variable(EmuSources *sources, EmuPlace place, const char *function,
                                char *name, size_t capacity)
{
    const char *open = emu_source_find_arguments(sources, place, function);
    const char *ampersand = open ? memchr(open, '&', skip_to(open + 1, ",)") - open) : NULL;
    // With two such calls on the line, nothing tells which one this is.
    if (!ampersand || memmem(open, strcspn(open, "\n"), function, strlen(function)))
        return false;
    const char *begin = skip_space(ampersand + 1);
    const int length = (int)(last_before(skip_to(begin, ",)\n")) + 1 - begin);
    return length > 0 && snprintf(name, capacity, "%.*s", length, begin) > 0;
}
