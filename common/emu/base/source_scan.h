// For the files that answer questions about source text: the text, and steps through it.
#ifndef EMU_SOURCE_SCAN_H
#define EMU_SOURCE_SCAN_H

#include <ctype.h>
#include <string.h>

#include "emu/base/source_text.h"
#include "emu/base/table.h"

// The file read last. Both texts begin with a ';', at which every backward search ends.
struct EmuSources {
    char *path;
    char *code;       // With spaces for comments, literals and directives.
    char *directives; // With spaces for all else.
};

// Reads the place's file, and returns the start of its line within `code`, or NULL.
const char *emu_source_line(EmuSources *sources, EmuPlace place);

// The '(' of a call to `function` on the line, within `code`, or NULL.
const char *emu_source_find_arguments(EmuSources *sources, EmuPlace place, const char *function);

static inline bool in_identifier(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static inline const char *skip_space(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

static inline const char *last_before(const char *at)
{
    do
        at--;
    while (isspace((unsigned char)*at));
    return at;
}

// The first of `stops` that lies outside all brackets opened from here on, or the end of the text.
static inline const char *skip_to(const char *at, const char *stops)
{
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at)); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return at;
}

// The identifier that ends at `last`, or that begins at `first`; empty if there is none.
static inline EmuText word_ending(const char *last)
{
    const char *first = last + 1;
    while (in_identifier(first[-1]))
        first--;
    return (EmuText){first, last + 1 - first};
}

static inline EmuText word_at(const char *first)
{
    const char *end = first;
    while (in_identifier(*end))
        end++;
    return (EmuText){first, end - first};
}

// Whole files are searched with it, so the first letter dismisses most places without a call.
static inline bool stands_at(const char *at, EmuText word)
{
    return (!word.length || *at == *word.start) && !strncmp(at, word.start, word.length) &&
           !in_identifier(at[-1]) && !in_identifier(at[word.length]);
}

// `words` has a space before and after each.
static inline bool is_among(EmuText word, const char *words)
{
    for (const char *at = words + 1; word.length && *at; at++)
        if (stands_at(at, word))
            return true;
    return false;
}

static inline bool mentions_any(const char *at, const char *end, const char *words)
{
    for (; at < end; at++)
        if (!in_identifier(at[-1]) && is_among(word_at(at), words))
            return true;
    return false;
}

// Just past the ';', brace or open bracket that precedes `at` at its own depth.
static inline const char *statement_start(const char *at)
{
    for (int depth = 0; !strchr(";{}", at[-1]); at--) {
        depth += (at[-1] == ')' || at[-1] == ']') - (at[-1] == '(' || at[-1] == '[');
        if (depth < 0)
            break;
    }
    return at;
}

#endif
