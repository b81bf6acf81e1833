// The top level of a module: variables, function headers and file names.
#include "emu/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ALIGNMENT = 1 << 16 };

// The current directive without its dot; empty if something else comes next.
static EmuText directive_name(const PtxLexer *lexer)
{
    const EmuText text = lexer->token.text;
    return lexer->token.kind == PTX_TOKEN_DIRECTIVE ? (EmuText){text.start + 1, text.length - 1}
                                                    : emu_text("");
}

bool ptx_at_variable(const PtxParser *parser)
{
    return ptx_space_named(directive_name(&parser->lexer)) != PTX_GENERIC;
}

// attribute = type | ".align" count | ".v2" | ".v4" | ".ptr" [space] | ".attribute(.managed)"
static void parse_attributes(PtxParser *parser, PtxVariable *variable)
{
    PtxLexer *lexer = &parser->lexer;
    uint32_t elements = 1;
    while (lexer->token.kind == PTX_TOKEN_DIRECTIVE) {
        const PtxType type = ptx_type_named(directive_name(lexer));
        if (type.bits >= 8) {
            variable->type = type;
            ptx_advance(lexer);
        } else if (ptx_accept(lexer, ".align")) {
            variable->alignment = ptx_expect_count(lexer, MAX_ALIGNMENT);
        } else if (ptx_at(lexer, ".v2") || ptx_at(lexer, ".v4")) {
            elements = ptx_advance(lexer).start[2] - '0';
        } else if (ptx_accept(lexer, ".attribute")) {
            ptx_expect(lexer, "(");
            ptx_expect(lexer, ".managed");
            ptx_expect(lexer, ")");
            variable->managed = true;
        } else if (ptx_accept(lexer, ".ptr")) {
            // What follows describes the memory pointed to, not this variable.
            if (ptx_at_variable(parser))
                ptx_advance(lexer);
            if (ptx_accept(lexer, ".align"))
                ptx_expect_count(lexer, MAX_ALIGNMENT);
        } else {
            break;
        }
    }
    if (variable->type.kind == PTX_NO_TYPE)
        ptx_fail_expecting(lexer, "a type");
    variable->bytes = elements * variable->type.bits / 8;
    if (!variable->alignment)
        variable->alignment = variable->bytes;
}

// initializer = "{" initializer {"," initializer} "}" | operand
static void parse_initializer(PtxParser *parser, const PtxVariable *variable, int depth)
{
    PtxLexer *lexer = &parser->lexer;
    ptx_check_nesting(parser, depth);
    if (ptx_accept(lexer, "{")) {
        do
            parse_initializer(parser, variable, depth + 1);
        while (ptx_accept(lexer, ","));
        ptx_expect(lexer, "}");
        return;
    }
    const uint32_t element_bytes = variable->type.bits / 8;
    const char *where = lexer->token.text.start;
    PtxInitializer element = {.offset = parser->initializers.count * element_bytes};
    if (element.offset + element_bytes > variable->bytes)
        ptx_fail(lexer, where, "more values than '%s' holds", variable->name);
    element.value = ptx_parse_operand(parser, depth);

    // A pointer in a packed struct is spelled a byte at a time, as 0xFF00(pointer).
    if (element.value.kind == PTX_INTEGER && ptx_at(lexer, "(")) {
        const PtxOperand parts[] = {element.value, ptx_parse_operand(parser, depth)};
        element.value = (PtxOperand){.kind = PTX_LIST, .index = 2};
        element.value.items = emu_arena_copy(&parser->module->arena, parts, sizeof parts);
    }
    EMU_PUSH(parser->initializers, element);
}

// variable = space {attribute} name {"[" [count] "]"} ["=" initializer]
static uint32_t parse_variable(PtxParser *parser, bool at_module_scope)
{
    PtxLexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    PtxVariable variable = {.space = ptx_space_named(directive_name(lexer))};
    if (variable.space == PTX_GENERIC)
        ptx_fail_expecting(lexer, "a state space, such as .param");
    ptx_advance(lexer);
    parse_attributes(parser, &variable);
    variable.name =
        emu_arena_string(&module->arena, ptx_expect_kind(lexer, PTX_TOKEN_WORD, "a name"));
    while (ptx_accept(lexer, "[")) {
        const uint32_t limit = PTX_MAX_VARIABLE_BYTES / (variable.bytes ? variable.bytes : 1);
        variable.bytes *= ptx_at(lexer, "]") ? 0 : ptx_expect_count(lexer, limit);
        ptx_expect(lexer, "]");
    }

    // The initializer may take the address of the variable itself.
    const uint32_t index = module->variables.count;
    if (at_module_scope)
        emu_table_set(&module->variable_names, emu_text(variable.name), 0, index + 1);
    if (ptx_accept(lexer, "=")) {
        parser->initializers.count = 0;
        parse_initializer(parser, &variable, 0);
        variable.initializer_count = parser->initializers.count;
        variable.initializers = emu_arena_copy(&module->arena, parser->initializers.items,
                                               variable.initializer_count * sizeof(PtxInitializer));
    }
    EMU_PUSH(module->variables, variable);
    return index;
}

void ptx_parse_function_variable(PtxParser *parser)
{
    const uint32_t index = parse_variable(parser, false);
    const PtxDeclaration declaration = {
        .name = emu_text(parser->module->variables.items[index].name),
        .meaning = {.kind = PTX_VARIABLE, .index = index},
    };
    EMU_PUSH(parser->declarations, declaration);
}

// parameters = ["(" [variable {"," variable}] ")"]
static uint32_t parse_parameters(PtxParser *parser)
{
    uint32_t count = 0;
    if (!ptx_accept(&parser->lexer, "(") || ptx_accept(&parser->lexer, ")"))
        return 0;
    do {
        ptx_parse_function_variable(parser);
        count++;
    } while (ptx_accept(&parser->lexer, ","));
    ptx_expect(&parser->lexer, ")");
    return count;
}

// tuning = ".pragma" ... ";" | directive [count {"," count}]
static void parse_tuning(PtxLexer *lexer, PtxFunction *function)
{
    if (ptx_accept(lexer, ".pragma")) {
        ptx_skip_past(lexer, ';');
        return;
    }
    const EmuText name = ptx_advance(lexer);
    uint32_t counts[3] = {1, 1, 1}, given = 0;
    if (lexer->token.kind == PTX_TOKEN_NUMBER) {
        do
            counts[given++] = ptx_expect_count(lexer, INT32_MAX);
        while (given < EMU_COUNT_OF(counts) && ptx_accept(lexer, ","));
    }
    if (emu_text_is(name, ".maxntid") || emu_text_is(name, ".reqntid"))
        function->max_threads = counts[0] * counts[1] * counts[2];
    if (emu_text_is(name, ".reqnctapercluster"))
        memcpy(function->cluster, counts, sizeof counts);
    if (emu_text_is(name, ".maxclusterrank"))
        function->most_cluster_blocks = counts[0];
    function->needs_cluster |= emu_text_is(name, ".explicitcluster");
}

// function = (".entry" | ".func" parameters) name parameters {tuning} (";" | scope)
static void parse_function(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    PtxFunction function = {.first_variable = module->variables.count};
    function.is_kernel = emu_text_is(ptx_advance(lexer), ".entry");
    function.result_count = function.is_kernel ? 0 : parse_parameters(parser);
    const EmuText name = ptx_expect_kind(lexer, PTX_TOKEN_WORD, "a name");
    function.name = emu_arena_string(&module->arena, name);
    function.parameter_count = parse_parameters(parser);
    while (lexer->token.kind == PTX_TOKEN_DIRECTIVE)
        parse_tuning(lexer, &function);

    uint32_t number = emu_table_get(&module->function_names, name, 0);
    if (!number) {
        EMU_PUSH(module->functions, function);
        number = module->functions.count;
        emu_table_set(&module->function_names, emu_text(function.name), 0, number);
    }
    if (!ptx_accept(lexer, ";")) {
        ptx_parse_body(parser, &function);
        function.variable_count = module->variables.count - function.first_variable;
        module->functions.items[number - 1] = function;
    }
    parser->declarations.count = 0;
}

// Undoes the escapes that compilers put in file names: \\, \" and three octal digits.
static const char *unquote(EmuArena *arena, EmuText quoted)
{
    char *text = emu_arena_take(arena, quoted.length), *out = text;
    for (const char *c = quoted.start + 1; c < quoted.start + quoted.length - 1; c++) {
        if (*c == '\\' && strspn(c + 1, "01234567") >= 3) {
            *out++ = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
            c += 3;
        } else {
            c += *c == '\\';
            *out++ = *c;
        }
    }
    return text;
}

// file = ".file" count string {"," number}
static void parse_file(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    const uint32_t number = ptx_expect_count(lexer, PTX_MAX_FILES - 1);
    const EmuText path = ptx_expect_kind(lexer, PTX_TOKEN_STRING, "a file name");
    while (ptx_accept(lexer, ","))
        ptx_expect_kind(lexer, PTX_TOKEN_NUMBER, "a number");
    while (module->files.count <= number)
        EMU_PUSH(module->files, NULL);
    module->files.items[number] = unquote(&module->arena, path);
}

// target = ".target" name {"," name}
static void parse_target(PtxParser *parser)
{
    do {
        const EmuText name = ptx_expect_kind(&parser->lexer, PTX_TOKEN_WORD, "a target");
        if (strncmp(name.start, "sm_", 3) == 0)
            parser->module->target = (int)strtol(name.start + 3, NULL, 10);
        parser->module->is_debug |= emu_text_is(name, "debug");
    } while (ptx_accept(&parser->lexer, ","));
}

// section = ".section" directive "{" ... "}"
static void parse_section(PtxParser *parser)
{
    PtxModule *module = parser->module;
    const EmuText name = parser->lexer.token.text;
    ptx_skip_past(&parser->lexer, '{');
    const char *text = parser->lexer.token.text.start;
    ptx_skip_past(&parser->lexer, '}');
    if (module->is_debug)
        EMU_PUSH(
            module->sections,
            (PtxSection){emu_arena_string(&module->arena, name),
                         emu_arena_string(&module->arena, (EmuText){text, strcspn(text, "}")})});
}

// definition = {".visible" | ".weak" | ".common" | ".extern"} (function | variable ";")
static void parse_definition(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    bool external = false;
    while (ptx_at(lexer, ".visible") || ptx_at(lexer, ".weak") || ptx_at(lexer, ".common") ||
           ptx_at(lexer, ".extern"))
        external |= emu_text_is(ptx_advance(lexer), ".extern");
    if (ptx_at(lexer, ".entry") || ptx_at(lexer, ".func")) {
        parse_function(parser);
    } else if (ptx_at_variable(parser)) {
        const uint32_t index = parse_variable(parser, true);
        parser->module->variables.items[index].external = external;
        ptx_expect(lexer, ";");
    } else {
        ptx_fail_expecting(lexer, "a function, a variable or a directive");
    }
}

// module = {".version" number | ".address_size" "64" | target | file | section
//           | ".pragma" ... ";" | definition}
static void parse_module(PtxParser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    if (strnlen(lexer->source, PTX_MAX_TEXT_BYTES) == PTX_MAX_TEXT_BYTES)
        ptx_fail(lexer, lexer->source, "longer than %d bytes", PTX_MAX_TEXT_BYTES);
    EMU_PUSH(parser->module->locations, (PtxLocation){0});
    ptx_advance(lexer);
    while (lexer->token.kind != PTX_TOKEN_END) {
        if (ptx_accept(lexer, ".version"))
            ptx_expect_kind(lexer, PTX_TOKEN_NUMBER, "a version");
        else if (ptx_accept(lexer, ".address_size"))
            ptx_expect(lexer, "64");
        else if (ptx_accept(lexer, ".target"))
            parse_target(parser);
        else if (ptx_accept(lexer, ".file"))
            parse_file(parser);
        else if (ptx_accept(lexer, ".section"))
            parse_section(parser);
        else if (ptx_accept(lexer, ".pragma"))
            ptx_skip_past(lexer, ';');
        else
            parse_definition(parser);
    }
}

// From 8.0 on, cooperative groups keep their scratch at the address in this special register.
static void declare_reserved_memory(PtxModule *module)
{
    static const char name[] = "%reserved_smem_offset_1";
    if (!strstr(module->text, name))
        return;
    EMU_PUSH(module->variables, (PtxVariable){"the groups' scratch",
                                              PTX_SHARED,
                                              {PTX_BITS, 8},
                                              .bytes = 512,
                                              .alignment = 16,
                                              .reserved = true});
    emu_table_set(&module->variable_names, emu_text(name), 0, module->variables.count);
}

static bool parse_or_fail(PtxParser *parser)
{
    if (setjmp(parser->lexer.on_error))
        return false;
    parse_module(parser);
    return true;
}

PtxModule *ptx_parse(const char *text, PtxError *error)
{
    PtxParser parser = {
        .lexer = {.source = text, .next = text, .error = error},
        .module = emu_zeroed(1, sizeof(PtxModule)),
        .counted = text,
    };
    parser.module->text = emu_arena_string(&parser.module->arena, emu_text(text));
    declare_reserved_memory(parser.module);
    const bool parsed = parse_or_fail(&parser);
    free(parser.latest_locations.slots);
    free(parser.operands.items);
    free(parser.initializers.items);
    free(parser.declarations.items);
    free(parser.registers.items);
    free(parser.instructions.items);
    free(parser.instruction_scopes.items);
    free(parser.scope_parents.items);
    free(parser.labels.slots);
    if (parsed)
        return parser.module;
    ptx_free(parser.module);
    return NULL;
}
