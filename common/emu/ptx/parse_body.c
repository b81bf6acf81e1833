// A function's body: scopes, registers, labels, source lines and instructions.
#include "emu/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

static PtxOperand add_registers(PtxParser *parser, PtxType type, uint32_t count)
{
    const PtxOperand first = {.kind = PTX_REGISTER, .index = parser->registers.count};
    if (parser->registers.count + count > PTX_MAX_REGISTERS)
        ptx_fail(&parser->lexer, parser->lexer.token.text.start,
                 "more than %d registers in one function", PTX_MAX_REGISTERS);
    for (uint32_t i = 0; i < count; i++)
        EMU_PUSH(parser->registers, type);
    return first;
}

static void keep_debug_name(PtxParser *parser, EmuText name, uint32_t number, uint32_t index)
{
    PtxModule *module = parser->module;
    if (module->is_debug)
        emu_table_set(&module->debug_names, emu_text(emu_arena_string(&module->arena, name)),
                      number, index + 1);
}

// registers = ".reg" type name ["<" count ">"] {"," name ["<" count ">"]} ";"
static void parse_registers(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    const EmuText word = ptx_expect_kind(lexer, PTX_TOKEN_DIRECTIVE, "a type");
    const PtxType type = ptx_type_named((EmuText){word.start + 1, word.length - 1});
    if (type.kind == PTX_NO_TYPE)
        ptx_fail(lexer, word.start, "expected a type");
    do {
        PtxDeclaration declaration = {.name = ptx_expect_kind(lexer, PTX_TOKEN_WORD, "a name")};
        if (ptx_accept(lexer, "<")) {
            declaration.range = ptx_expect_count(lexer, PTX_MAX_REGISTERS);
            ptx_expect(lexer, ">");
        }
        declaration.meaning =
            add_registers(parser, type, declaration.range ? declaration.range : 1);
        if (declaration.range)
            keep_debug_name(parser, declaration.name, parser->first_location,
                            declaration.meaning.index);
        EMU_PUSH(parser->declarations, declaration);
    } while (ptx_accept(lexer, ","));
    ptx_expect(lexer, ";");
}

// position = file line column
static uint64_t parse_position(PtxLexer *lexer, PtxLocation *location)
{
    location->file = ptx_expect_count(lexer, PTX_MAX_FILES - 1);
    location->line = ptx_expect_count(lexer, INT32_MAX);
    const uint16_t column = ptx_expect_count(lexer, INT32_MAX);
    return (uint64_t)location->line << 32 | location->file << 16 | column;
}

// location = ".loc" position ["," "function_name" label ["+" offset] "," "inlined_at" position]
//
// `inlined_at` names only the caller's position; its own callers are those of the latest .loc
// with that position.
static void parse_location(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    PtxLocation location = {0}, caller = {0};
    const uint64_t key = parse_position(lexer, &location);
    if (ptx_accept(lexer, ",")) {
        ptx_expect(lexer, "function_name");
        ptx_skip_past(lexer, ',');
        ptx_expect(lexer, "inlined_at");
        const uint64_t caller_key = parse_position(lexer, &caller);
        location.inlined_at = emu_table_get(&parser->latest_locations, emu_text(""), caller_key);
        if (!location.inlined_at) {
            location.inlined_at = module->locations.count;
            EMU_PUSH(module->locations, caller);
        }
    }
    // Line 0 marks code that belongs to no one line; the line before it is the best guess.
    if (location.line == 0)
        return;
    parser->location = module->locations.count;
    EMU_PUSH(module->locations, location);
    emu_table_set(&parser->latest_locations, emu_text(""), key, parser->location);
}

static void add_instruction(PtxParser *parser, uint32_t scope, PtxInstruction instruction)
{
    if (parser->instructions.count >= PTX_MAX_INSTRUCTIONS)
        ptx_fail(&parser->lexer, parser->lexer.token.text.start,
                 "more than %d instructions in one function", PTX_MAX_INSTRUCTIONS);
    instruction.location = parser->location;
    instruction.text_line = parser->lines_before + 1;
    EMU_PUSH(parser->instructions, instruction);
    EMU_PUSH(parser->instruction_scopes, scope);
}

// Spells a jump table as tests and branches, so that no block has more than two successors.
static void add_jump_table(PtxParser *parser, uint32_t scope, PtxOperand index, PtxOperand table)
{
    const PtxOperand chosen = add_registers(parser, (PtxType){PTX_PREDICATE, 1}, 1);
    for (uint32_t i = 0; i < table.index; i++) {
        const PtxOperand all[] = {chosen, index, {.kind = PTX_INTEGER, .value = i}, table.items[i]};
        PtxOperand *operands = emu_arena_copy(&parser->module->arena, all, sizeof all);
        PtxInstruction branch = {.opcode = "bra", .operands = operands + 3, .operand_count = 1};
        if (i + 1 < table.index) {
            add_instruction(parser, scope,
                            (PtxInstruction){
                                .opcode = "setp.eq.u32", .operands = operands, .operand_count = 3});
            branch.guard = chosen;
        }
        add_instruction(parser, scope, branch);
    }
}

// instruction = ["@" ["!"] register] opcode operands ";"
static void parse_instruction(PtxParser *parser, uint32_t scope, PtxOperand guard, EmuText opcode)
{
    const PtxOperand list = ptx_parse_operands(parser, ";", 0);
    const PtxInstruction instruction = {
        .opcode = emu_arena_string(&parser->module->arena, opcode),
        .guard = guard,
        .operands = list.items,
        .operand_count = list.index,
    };
    if (ptx_opcode_is(&instruction, "brx") && guard.kind == PTX_ABSENT && list.index == 2 &&
        list.items[1].kind == PTX_LIST)
        add_jump_table(parser, scope, list.items[0], list.items[1]);
    else
        add_instruction(parser, scope, instruction);
}

// label = name ":" [".branchtargets" operands ";" | (".callprototype" | ".calltargets") ... ";"]
static void parse_label(PtxParser *parser, uint32_t scope, EmuText name)
{
    PtxLexer *lexer = &parser->lexer;
    if (ptx_accept(lexer, ".branchtargets")) {
        const PtxDeclaration table = {.name = name, .meaning = ptx_parse_operands(parser, ";", 0)};
        EMU_PUSH(parser->declarations, table);
    } else if (ptx_accept(lexer, ".callprototype") || ptx_accept(lexer, ".calltargets")) {
        ptx_skip_past(lexer, ';');
    } else {
        emu_table_set(&parser->labels, name, scope, parser->instructions.count + 1);
        keep_debug_name(parser, name, 0, parser->instructions.count);
    }
}

static void count_lines(PtxParser *parser, const char *end)
{
    for (const char *at = parser->counted; (at = memchr(at, '\n', end - at)); at++)
        parser->lines_before++;
    parser->counted = end;
}

// statement = registers | variable ";" | location | ".pragma" ... ";" | label | instruction | ";"
static void parse_statement(PtxParser *parser, uint32_t scope)
{
    PtxLexer *lexer = &parser->lexer;
    count_lines(parser, lexer->token.text.start);
    if (lexer->token.kind == PTX_TOKEN_WORD) {
        const EmuText word = ptx_advance(lexer);
        if (ptx_accept(lexer, ":"))
            parse_label(parser, scope, word);
        else
            parse_instruction(parser, scope, (PtxOperand){0}, word);
    } else if (ptx_accept(lexer, "@")) {
        const char *where = lexer->token.text.start;
        const PtxOperand guard = ptx_parse_operand(parser, 0);
        if (guard.kind != PTX_REGISTER ||
            parser->registers.items[guard.index].kind != PTX_PREDICATE)
            ptx_fail(lexer, where, "expected a predicate register");
        parse_instruction(parser, scope, guard,
                          ptx_expect_kind(lexer, PTX_TOKEN_WORD, "an opcode"));
    } else if (ptx_accept(lexer, ".loc")) {
        parse_location(parser);
    } else if (ptx_accept(lexer, ".reg")) {
        parse_registers(parser);
    } else if (ptx_accept(lexer, ".pragma")) {
        ptx_skip_past(lexer, ';');
    } else if (ptx_at_variable(parser)) {
        ptx_parse_function_variable(parser);
        ptx_expect(lexer, ";");
    } else if (!ptx_accept(lexer, ";")) {
        ptx_fail_expecting(lexer, "a statement or '}'");
    }
}

// scope = "{" {scope | statement} "}"
static void parse_scope(PtxParser *parser, uint32_t parent, int depth)
{
    const uint32_t scope = parser->scope_parents.count, outer_names = parser->declarations.count;
    EMU_PUSH(parser->scope_parents, parent);
    ptx_check_nesting(parser, depth);
    ptx_expect(&parser->lexer, "{");
    while (!ptx_accept(&parser->lexer, "}")) {
        if (ptx_at(&parser->lexer, "{"))
            parse_scope(parser, scope, depth + 1);
        else
            parse_statement(parser, scope);
    }
    parser->declarations.count = outer_names;
}

static void resolve_label(const PtxParser *parser, PtxOperand *operand, uint32_t scope)
{
    for (;; scope = parser->scope_parents.items[scope]) {
        const uint32_t label = emu_table_get(&parser->labels, emu_text(operand->name), scope);
        if (label)
            *operand = (PtxOperand){.kind = PTX_LABEL, .index = label - 1};
        if (label || scope == 0)
            return;
    }
}

void ptx_parse_body(PtxParser *parser, PtxFunction *function)
{
    parser->registers.count = parser->scope_parents.count = 0;
    parser->instructions.count = parser->instruction_scopes.count = 0;
    parser->location = 0;
    free(parser->labels.slots);
    parser->labels = (EmuTable){0};

    function->first_location = parser->first_location = parser->module->locations.count;
    parse_scope(parser, 0, 0);
    function->location_count = parser->module->locations.count - function->first_location;
    add_instruction(parser, 0, (PtxInstruction){.opcode = "ret"});
    for (uint32_t i = 0; i < parser->instructions.count; i++) {
        PtxInstruction *instruction = &parser->instructions.items[i];
        if (instruction->operand_count == 1 && instruction->operands[0].kind == PTX_SPECIAL)
            resolve_label(parser, instruction->operands, parser->instruction_scopes.items[i]);
    }

    EmuArena *arena = &parser->module->arena;
    function->is_defined = true;
    function->register_count = parser->registers.count;
    function->registers =
        emu_arena_copy(arena, parser->registers.items, parser->registers.count * sizeof(PtxType));
    function->instruction_count = parser->instructions.count;
    function->instructions = emu_arena_copy(arena, parser->instructions.items,
                                            parser->instructions.count * sizeof(PtxInstruction));
}
