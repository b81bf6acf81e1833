// Splits PTX into tokens, one at a time, and turns any complaint into a PtxError with a caret.
#ifndef PTX_LEXER_H
#define PTX_LEXER_H

#include "emu/ptx/ptx.h"

#include <setjmp.h>

typedef enum {
    PTX_TOKEN_END,
    PTX_TOKEN_WORD,      // ld.global.u32, %tid.x, $L__BB0_1
    PTX_TOKEN_DIRECTIVE, // .reg
    PTX_TOKEN_NUMBER,
    PTX_TOKEN_STRING, // The text includes the quotes.
    PTX_TOKEN_MARK,   // One character of punctuation.
} PtxTokenKind;

typedef struct {
    PtxTokenKind kind;
    EmuText text;
    PtxOperand number;
} PtxToken;

typedef struct {
    const char *source, *next;
    PtxToken token; // The first token not yet consumed.
    PtxError *error;
    jmp_buf on_error;
} PtxLexer;

// Fills in the error, with the caret at `where`, and jumps to `on_error`.
_Noreturn void ptx_fail(PtxLexer *lexer, const char *where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void ptx_fail_expecting(PtxLexer *lexer, const char *what);

// Consumes the current token, and returns its text.
EmuText ptx_advance(PtxLexer *lexer);

// Inline, so that the test for a mark is that of one character.
static inline bool ptx_at(const PtxLexer *lexer, const char *text)
{
    return *lexer->token.text.start == *text && emu_text_is(lexer->token.text, text);
}

static inline bool ptx_accept(PtxLexer *lexer, const char *text)
{
    if (!ptx_at(lexer, text))
        return false;
    ptx_advance(lexer);
    return true;
}

void ptx_expect(PtxLexer *lexer, const char *text);
EmuText ptx_expect_kind(PtxLexer *lexer, PtxTokenKind kind, const char *what);
uint32_t ptx_expect_count(PtxLexer *lexer, uint32_t limit);

// Consumes everything up to and including the next `mark`, without reading it as tokens.
void ptx_skip_past(PtxLexer *lexer, char mark);

#endif
