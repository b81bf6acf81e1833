// Operands, and the lookup of the names in them.
#include "emu/ptx/parser.h"

#include <string.h>

void ptx_check_nesting(PtxParser *parser, int depth)
{
    if (depth >= PTX_MAX_NESTING)
        ptx_fail(&parser->lexer, parser->lexer.token.text.start, "nested more than %d deep",
                 PTX_MAX_NESTING);
}

// Which of the declaration's names this is; -1 if none.
static int64_t position_in(const PtxDeclaration *declaration, EmuText name)
{
    const uint32_t stem = declaration->name.length;
    // Names differ most at their ends.
    if (name.length < stem || name.start[stem - 1] != declaration->name.start[stem - 1] ||
        (name.length == stem) != (declaration->range == 0) ||
        memcmp(name.start, declaration->name.start, stem) != 0)
        return -1;
    int64_t position = 0;
    for (uint32_t i = stem; i < name.length; i++) {
        position = 10 * position + (name.start[i] - '0');
        if (name.start[i] < '0' || name.start[i] > '9' || position >= declaration->range)
            return -1;
    }
    return position;
}

// Labels may be defined later, so they stay PTX_SPECIAL until the function ends.
static PtxOperand look_up(PtxParser *parser, EmuText name)
{
    PtxModule *module = parser->module;
    if (emu_text_is(name, "_"))
        return (PtxOperand){.kind = PTX_ABSENT};
    for (uint32_t i = parser->declarations.count; i-- > 0;) {
        const int64_t position = position_in(&parser->declarations.items[i], name);
        if (position >= 0) {
            PtxOperand meaning = parser->declarations.items[i].meaning;
            meaning.index += position;
            return meaning;
        }
    }
    const uint32_t variable = emu_table_get(&module->variable_names, name, 0);
    if (variable)
        return (PtxOperand){.kind = PTX_VARIABLE, .index = variable - 1};
    const uint32_t function = emu_table_get(&module->function_names, name, 0);
    if (function)
        return (PtxOperand){.kind = PTX_FUNCTION, .index = function - 1};
    return (PtxOperand){.kind = PTX_SPECIAL, .name = emu_arena_string(&module->arena, name)};
}

// constant = ["-"] number
static PtxOperand parse_constant(PtxLexer *lexer)
{
    const bool negative = ptx_accept(lexer, "-");
    PtxOperand number = lexer->token.number;
    ptx_expect_kind(lexer, PTX_TOKEN_NUMBER, "an operand");
    if (negative && number.kind == PTX_INTEGER)
        number.value = -number.value;
    else if (negative)
        number.value ^= UINT64_C(1) << (number.kind == PTX_SINGLE ? 31 : 63);
    return number;
}

// term = constant | ["!"] (name | "generic" "(" name ")") {"+" constant | "-" number}
static PtxOperand parse_term(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    const bool negated = ptx_accept(lexer, "!");
    if (lexer->token.kind != PTX_TOKEN_WORD)
        return parse_constant(lexer);

    EmuText name = ptx_advance(lexer);
    if (emu_text_is(name, "generic") && ptx_accept(lexer, "(")) {
        name = ptx_expect_kind(lexer, PTX_TOKEN_WORD, "a name");
        ptx_expect(lexer, ")");
    }
    PtxOperand term = look_up(parser, name);
    term.negated = negated;
    while (ptx_accept(lexer, "+") || ptx_at(lexer, "-"))
        term.value += parse_constant(lexer).value;
    return term;
}

static PtxOperand list_of(PtxParser *parser, const PtxOperand *items, uint32_t count)
{
    PtxOperand *copy = emu_arena_copy(&parser->module->arena, items, count * sizeof *items);
    return (PtxOperand){.kind = PTX_LIST, .index = count, .items = copy};
}

// operands = [operand {"," operand}]
PtxOperand ptx_parse_operands(PtxParser *parser, const char *closer, int depth)
{
    ptx_check_nesting(parser, depth);
    if (ptx_accept(&parser->lexer, closer))
        return list_of(parser, NULL, 0);
    const uint32_t first = parser->operands.count;
    do {
        const PtxOperand operand = ptx_parse_operand(parser, depth + 1);
        EMU_PUSH(parser->operands, operand);
    } while (ptx_accept(&parser->lexer, ","));
    ptx_expect(&parser->lexer, closer);

    const uint32_t count = parser->operands.count - first;
    parser->operands.count = first;
    return list_of(parser, parser->operands.items + first, count);
}

// operand = "[" operands "]" | "(" operands ")" | ("{" operands "}" | term) ["|" term]
PtxOperand ptx_parse_operand(PtxParser *parser, int depth)
{
    PtxLexer *lexer = &parser->lexer;
    if (ptx_accept(lexer, "[")) {
        const PtxOperand address = ptx_parse_operands(parser, "]", depth);
        return address.index == 1 ? address.items[0] : address;
    }
    if (ptx_accept(lexer, "("))
        return ptx_parse_operands(parser, ")", depth);

    PtxOperand pair[2];
    pair[0] = ptx_accept(lexer, "{") ? ptx_parse_operands(parser, "}", depth) : parse_term(parser);
    if (!ptx_accept(lexer, "|"))
        return pair[0];
    pair[1] = parse_term(parser);
    return list_of(parser, pair, 2);
}
