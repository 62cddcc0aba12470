/*
 * program  = (define (NAME NAME...) expr)...          one of them is (main)
 * expr     = INTEGER | nil | NAME | (NAME expr...) | (OPERATOR expr expr)     + - * % < =
 *          | (if expr expr expr) | (cons expr expr) | (case expr expr (NAME NAME) expr)
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lazy.h"

#define MAX_NESTING 1000

struct parser {
    struct program *program;
    const char *rest;
    char token[MAX_NAME]; /* empty at the end */
    struct function *function;
    unsigned nesting;
};

struct scope {
    char name[MAX_NAME];
    const struct scope *older;
};

static void advance(struct parser *parser)
{
    const char *at = parser->rest;
    while (isspace((unsigned char)*at) || *at == ';')
        at += *at == ';' ? strcspn(at, "\n") : 1;
    size_t size = *at == '(' || *at == ')' ? 1 : strcspn(at, "(); \t\r\n");
    snprintf(parser->token, MAX_NAME, "%.*s", (int)size, at);
    if (size >= MAX_NAME)
        die("a name is too long: ", parser->token);
    parser->rest = at + size;
}

static bool take(struct parser *parser, const char *token)
{
    bool found = strcmp(parser->token, token) == 0;
    if (found)
        advance(parser);
    return found;
}

static void expect(struct parser *parser, const char *token)
{
    if (!take(parser, token))
        die("expected ", token);
}

static void take_name(struct parser *parser, char *name)
{
    if (!isalpha((unsigned char)parser->token[0]))
        die("expected a name, found ", *parser->token ? parser->token : "the end");
    memcpy(name, parser->token, MAX_NAME);
    advance(parser);
}

static struct function *function_named(struct program *program, const char *name)
{
    for (struct function *each = program->functions; each; each = each->older)
        if (strcmp(each->name, name) == 0)
            return each;
    struct function *function = checked(calloc(1, sizeof *function));
    snprintf(function->name, sizeof function->name, "%s", name);
    snprintf(function->thunk_name, sizeof function->thunk_name, "%s (thk)", name);
    function->counter.name = function->name;
    function->counter.argument_kinds = function->kinds;
    function->thunk_counter.name = function->thunk_name;
    function->older = program->functions;
    return program->functions = function;
}

static struct code *new_code(struct parser *parser)
{
    struct code *code = checked(calloc(1, sizeof *code));
    code->owner = parser->function;
    code->older = parser->program->codes;
    return parser->program->codes = code;
}

static struct code *parse_expression(struct parser *parser, const struct scope *scope);

static void parse_parts(struct parser *parser, const struct scope *scope, struct code *code,
                        size_t count)
{
    while (count-- > 0)
        code->parts[code->part_count++] = parse_expression(parser, scope);
}

static void parse_case(struct parser *parser, const struct scope *scope, struct code *code)
{
    struct scope head = {.older = scope}, tail = {.older = &head};
    parse_parts(parser, scope, code, 2);
    expect(parser, "(");
    take_name(parser, head.name);
    take_name(parser, tail.name);
    expect(parser, ")");
    parse_parts(parser, &tail, code, 1);
}

static void parse_form(struct parser *parser, const struct scope *scope, struct code *code)
{
    if (take(parser, "if")) {
        code->form = IF;
        parse_parts(parser, scope, code, 3);
    } else if (take(parser, "cons")) {
        code->form = PAIR;
        parse_parts(parser, scope, code, 2);
    } else if (take(parser, "case")) {
        code->form = CASE;
        parse_case(parser, scope, code);
    } else if (strlen(parser->token) == 1 && strchr("+-*%<=", parser->token[0])) {
        code->form = OPERATOR;
        code->symbol = parser->token[0];
        advance(parser);
        parse_parts(parser, scope, code, 2);
    } else {
        char name[MAX_NAME];
        take_name(parser, name);
        code->form = CALL;
        code->callee = function_named(parser->program, name);
        while (strcmp(parser->token, ")") != 0 && code->part_count < MAX_ARITY)
            parse_parts(parser, scope, code, 1);
    }
    expect(parser, ")");
}

static struct code *parse_expression(struct parser *parser, const struct scope *scope)
{
    struct code *code = new_code(parser);
    char *end, name[MAX_NAME];
    int64_t number = strtoll(parser->token, &end, 10);
    if (end > parser->token && *end == '\0') {
        code->constant = (struct object){.kind = NUMBER, .number = number};
        advance(parser);
    } else if (take(parser, "nil")) {
        code->constant.kind = NIL;
    } else if (take(parser, "(")) {
        if (++parser->nesting > MAX_NESTING)
            die("expressions are nested too deeply", "");
        parse_form(parser, scope, code);
        parser->nesting--;
    } else {
        take_name(parser, name);
        code->form = VARIABLE;
        for (; scope && strcmp(scope->name, name) != 0; scope = scope->older)
            code->depth++;
        if (!scope)
            die("no such variable: ", name);
    }
    return code;
}

static void parse_definition(struct parser *parser)
{
    char name[MAX_NAME];
    expect(parser, "(");
    expect(parser, "define");
    expect(parser, "(");
    take_name(parser, name);
    struct function *function = parser->function = function_named(parser->program, name);
    if (function->body)
        die("defined twice: ", name);

    struct scope parameters[MAX_ARITY], *scope = NULL;
    for (size_t i = 0; strcmp(parser->token, ")") != 0 && i < MAX_ARITY; i++) {
        parameters[i].older = scope;
        scope = &parameters[i];
        take_name(parser, scope->name);
        function->kinds[function->counter.arity++] = '.'; /* GHC's letter for any type */
    }
    expect(parser, ")");
    function->body = parse_expression(parser, scope);
    expect(parser, ")");
}

void parse(struct program *program, const char *text)
{
    struct parser parser = {.program = program, .rest = text};
    for (advance(&parser); *parser.token;)
        parse_definition(&parser);
    parser.function = function_named(program, "main");
    program->start = new_code(&parser);
    program->start->form = CALL;
    program->start->callee = parser.function;

    for (const struct code *code = program->codes; code; code = code->older) {
        if (code->callee && !code->callee->body)
            die("no such function: ", code->callee->name);
        if (code->callee && code->callee->counter.arity != code->part_count)
            die("wrong number of arguments for ", code->callee->name);
    }
}

void free_program(struct program *program)
{
    for (struct code *code; (code = program->codes); free(code))
        program->codes = code->older;
    for (struct function *function; (function = program->functions); free(function))
        program->functions = function->older;
}
