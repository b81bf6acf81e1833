#include "emu/ptx/lexer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_MARGIN = 50 }; // Characters shown on each side of the caret.

static void write_excerpt(PtxError *error, const char *line, const char *where)
{
    const char *start = where - line > EXCERPT_MARGIN ? where - EXCERPT_MARGIN : line;
    size_t length = 0;
    for (const char *c = start; *c && *c != '\n' && c < where + EXCERPT_MARGIN; c++)
        error->excerpt[length++] = *c >= ' ' && *c <= '~' ? *c : ' ';
    snprintf(error->excerpt + length, sizeof error->excerpt - length, "\n%*s^",
             (int)(where - start), "");
}

void ptx_fail(PtxLexer *lexer, const char *where, const char *format, ...)
{
    PtxError *error = lexer->error;
    const char *line = lexer->source;
    error->line = 1;
    for (const char *c = line; c < where; c++)
        if (*c == '\n') {
            error->line++;
            line = c + 1;
        }
    error->column = (int)(where - line) + 1;
    write_excerpt(error, line, where);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    longjmp(lexer->on_error, 1);
}

void ptx_fail_expecting(PtxLexer *lexer, const char *what)
{
    ptx_fail(lexer, lexer->token.text.start, "expected %s", what);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

// With no branch, since a name's letters and digits come in any order.
static bool is_name_character(char c)
{
    return ((unsigned)(c | ' ') - 'a' < 26) | is_digit(c) | (c == '_') | (c == '$');
}

static const char *skip_blanks(PtxLexer *lexer, const char *c)
{
    for (;;) {
        if (*c == ' ' || *c == '\t' || *c == '\n' || *c == '\r') {
            c++;
        } else if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\n");
        } else if (c[0] == '/' && c[1] == '*') {
            const char *end = strstr(c + 2, "*/");
            if (!end)
                ptx_fail(lexer, c, "this comment never ends");
            c = end + 2;
        } else {
            return c;
        }
    }
}

// number = ("0f" | "0d" | "0x") hex-digits | "0b" bits | decimal | octal | decimal-fraction
static const char *read_number(PtxLexer *lexer, const char *start)
{
    PtxOperand *number = &lexer->token.number;
    const int prefix = start[0] == '0' ? start[1] | ' ' : 0;
    const char after_digits = start[strspn(start, "0123456789")];
    char *end;
    errno = 0;
    *number = (PtxOperand){.kind = PTX_INTEGER};
    if (prefix == 'f' || prefix == 'd') {
        number->kind = prefix == 'f' ? PTX_SINGLE : PTX_DOUBLE;
        number->value = strtoull(start + 2, &end, 16);
    } else if (prefix == 'b') {
        number->value = strtoull(start + 2, &end, 2);
    } else if (after_digits == '.' || after_digits == 'e') {
        const double value = strtod(start, &end);
        number->kind = PTX_DOUBLE;
        memcpy(&number->value, &value, sizeof value);
    } else {
        number->value = strtoull(start, &end, 0);
    }
    end += *end == 'U';
    if (errno || is_name_character(*end))
        ptx_fail(lexer, start, "this number is malformed or too large");
    return end;
}

static const char *read_string(PtxLexer *lexer, const char *start)
{
    const char *c = start + 1;
    for (; *c != '"'; c++) {
        c += *c == '\\';
        if (!*c || *c == '\n')
            ptx_fail(lexer, start, "this string never ends");
    }
    return c + 1;
}

static const char *read_word(const char *start)
{
    for (const char *c = start + 1;; c++) {
        if (c[0] == ':' && c[1] == ':')
            c++;
        else if (!is_name_character(*c) && *c != '.')
            return c;
    }
}

EmuText ptx_advance(PtxLexer *lexer)
{
    const EmuText consumed = lexer->token.text;
    const char *start = skip_blanks(lexer, lexer->next), *end = start + 1;
    PtxTokenKind kind = PTX_TOKEN_MARK;
    if (!*start) {
        kind = PTX_TOKEN_END;
        end = start;
    } else if (is_digit(*start)) {
        kind = PTX_TOKEN_NUMBER;
        end = read_number(lexer, start);
    } else if (is_name_character(*start) || *start == '%') {
        kind = PTX_TOKEN_WORD;
        end = read_word(start);
    } else if (*start == '.') {
        kind = PTX_TOKEN_DIRECTIVE;
        while (is_name_character(*end))
            end++;
    } else if (*start == '"') {
        kind = PTX_TOKEN_STRING;
        end = read_string(lexer, start);
    }
    lexer->token.kind = kind;
    lexer->token.text = (EmuText){start, end - start};
    lexer->next = end;
    return consumed;
}

void ptx_expect(PtxLexer *lexer, const char *text)
{
    if (!ptx_accept(lexer, text))
        ptx_fail(lexer, lexer->token.text.start, "expected '%s'", text);
}

EmuText ptx_expect_kind(PtxLexer *lexer, PtxTokenKind kind, const char *what)
{
    if (lexer->token.kind != kind)
        ptx_fail_expecting(lexer, what);
    return ptx_advance(lexer);
}

uint32_t ptx_expect_count(PtxLexer *lexer, uint32_t limit)
{
    const PtxToken token = lexer->token;
    if (token.kind != PTX_TOKEN_NUMBER || token.number.kind != PTX_INTEGER)
        ptx_fail_expecting(lexer, "a whole number");
    if (token.number.value > limit)
        ptx_fail(lexer, token.text.start, "this number is above the limit of %u", limit);
    ptx_advance(lexer);
    return token.number.value;
}

void ptx_skip_past(PtxLexer *lexer, char mark)
{
    const char *found = strchr(lexer->token.text.start, mark);
    if (!found)
        ptx_fail(lexer, lexer->token.text.start, "no '%c' follows", mark);
    lexer->next = found + 1;
    ptx_advance(lexer);
}
