/* Statements, in all dialects:
 *
 *   program   = { statement | c_function }
 *   statement = "{" { statement } "}" | if | definition | simple (";" | new line)
 *   if        = "if" "(" expression ")" statement ["else" statement]
 *             | "if" expression suite { "elif" expression suite } ["else" suite]
 *   suite     = ":" (statements on the same line | indented statements)
 *   simple    = "return" [list] | import | declaration | "pass" | "assert" ...
 *             | list [ [":" annotation] ("=" | "+=" | "-=" ...) list ]
 */
#include "numerics/syntax/parser.h"

#include "base/memory.h"

static const char assignments[] = "= += -= *= /= //= **= %= &= |= ^= <<= >>=";

/* Outside a def, `softplus:beta=2` is more likely a misplaced --fn than an annotated assignment. */
static const char annotations[] = "Tensor tensor Array ndarray constexpr float float32 float16 bfloat16 int bool Final";

static const struct {
    const char *words, *construct;
} unread_constructs[] = {
    {"for while do", "the loop"},
    {"switch case goto break continue try except finally with raise del global nonlocal yield async asm __asm__",
     "the statement"},
    {"struct class union enum typedef using namespace", "the definition"},
};

static bool at_line_start(const struct parser *parser)
{
    return parser->token->kind == TOKEN_END || parser->token->starts_line;
}

static struct syntax *fail_indentation(struct parser *parser)
{
    parser->fatal = true;
    return parser_refuse(parser, parser->token, "the indentation of this line fits no block");
}

struct syntax *parse_suite(struct parser *parser, const struct token *header)
{
    if (!parser_expect(parser, ":"))
        return NULL;
    struct syntax *block = syntax_new(parser, SYNTAX_BLOCK, parser->token - 1);
    parser->token += parser->token->kind == TOKEN_NEWLINE;
    const bool indented = at_line_start(parser);
    const size_t indent = parser->token->indent;
    if (parser->token->kind == TOKEN_END || (indented && indent <= header->indent))
        return fail_indentation(parser);
    do {
        if (indented && at_line_start(parser) && parser->token->indent != indent)
            return fail_indentation(parser);
        block = syntax_adopt(block, parser_nested(parser, parse_statement));
    } while (block && parser->token->kind != TOKEN_END &&
             (!at_line_start(parser) || (indented && parser->token->indent > header->indent)));
    return block;
}

struct syntax *parse_braces(struct parser *parser)
{
    struct syntax *block = syntax_new(parser, SYNTAX_BLOCK, parser->token);
    if (!parser_expect(parser, "{"))
        return NULL;
    while (block && parser->token->kind != TOKEN_END && !token_is(parser->token, "}"))
        block = syntax_adopt(block, parser_nested(parser, parse_statement));
    return block && parser_expect(parser, "}") ? block : NULL;
}

static struct syntax *c_if(struct parser *parser, struct syntax *node)
{
    parser_accept(parser, "constexpr");
    if (!parser_expect(parser, "(") || !syntax_adopt(node, parse_expression(parser)) || !parser_expect(parser, ")") ||
        !syntax_adopt(node, parser_nested(parser, parse_statement)))
        return NULL;
    return parser_accept(parser, "else") ? syntax_adopt(node, parser_nested(parser, parse_statement)) : node;
}

static struct syntax *python_if(struct parser *parser)
{
    struct syntax *const node = syntax_new(parser, SYNTAX_IF, parser_take(parser));
    if (!syntax_adopt(node, parse_expression(parser)) || !syntax_adopt(node, parse_suite(parser, node->token)))
        return NULL;
    if (parser->token->indent != node->token->indent)
        return node;
    if (token_is(parser->token, "elif"))
        return syntax_adopt(node, parser_nested(parser, python_if));
    return parser_accept(parser, "else") ? syntax_adopt(node, parse_suite(parser, node->token)) : node;
}

static bool at_c_if(const struct parser *parser)
{
    if (!parser_in(parser, DIALECT_FORMULA) || !token_is(parser->token + 1, "("))
        return parser_in(parser, DIALECT_C);
    const struct token *const closing = token_closing(parser->token + 1);
    return closing->kind == TOKEN_END || token_is(closing + 1, "{") ||
           (closing[1].kind == TOKEN_NAME && !token_among(closing + 1, "and or is"));
}

static bool at_end_of_statement(const struct parser *parser)
{
    return parser->token->kind == TOKEN_END || parser->token->kind == TOKEN_NEWLINE ||
           token_among(parser->token, "; }");
}

static struct syntax *assignment_or_expression(struct parser *parser)
{
    const struct token *const start = parser->token;
    struct syntax *const target = parse_expression_list(parser);
    if (!target)
        return NULL;
    if (target->kind == SYNTAX_NAME && token_is(parser->token, ":")) {
        parser_skip_to(parser, "= ;");
        if (!parser_in(parser, DIALECT_PYTHON) && !token_find(start + 1, parser->token, annotations))
            return parser_refuse(parser, start + 1,
                                 "no type that is known follows this ':'. A catalogue function's parameters go with "
                                 "--fn, as in --fn softplus:beta=2");
        if (!token_is(parser->token, "=") || parser->token->indent != start->indent)
            return parser_unexpected(parser, "'='");
    }
    if (!token_among(parser->token, assignments))
        return syntax_adopt(syntax_new(parser, SYNTAX_EXPRESSION, start), target);
    struct syntax *const node = syntax_adopt(syntax_new(parser, SYNTAX_ASSIGN, parser_take(parser)), target);
    return syntax_adopt(node, parse_expression_list(parser));
}

static struct syntax *simple_statement(struct parser *parser)
{
    const struct token *const start = parser->token;
    if (parser_accept(parser, "return")) {
        struct syntax *const node = syntax_new(parser, SYNTAX_RETURN, start);
        return at_end_of_statement(parser) ? node : syntax_adopt(node, parse_expression_list(parser));
    }
    if (token_is(start, ";") || parser_accept(parser, "pass"))
        return syntax_new(parser, SYNTAX_BLOCK, start);
    if (token_is(start, "assert") && parser_in(parser, DIALECT_PYTHON)) {
        parser_skip_to(parser, ";");
        return syntax_new(parser, SYNTAX_BLOCK, start);
    }
    if (token_among(start, "import from") && (start[1].kind == TOKEN_NAME || token_among(start + 1, ". ...")))
        return parse_import(parser);
    return at_declaration(parser) ? parse_declaration(parser) : assignment_or_expression(parser);
}

/* `t = 2` and then `-x` on a line of its own is one statement in C, and two in Python. */
static const struct token *sign_that_starts_a_line(const struct token *start, const struct token *end)
{
    for (const struct token *token = start + 1; token < end; token++) {
        if (token_is(token, "("))
            token = token_closing(token);
        else if (token->starts_line && token->indent <= start->indent && token_among(token, "+ -"))
            return token;
    }
    return NULL;
}

static struct syntax *terminated_statement(struct parser *parser)
{
    const struct token *const start = parser->token;
    struct syntax *const node = simple_statement(parser);
    if (!node)
        return NULL;
    if (node->kind == SYNTAX_ASSIGN && parser->token->kind == TOKEN_END) {
        const struct token *const sign = sign_that_starts_a_line(start, parser->token);
        if (sign)
            return parser_refuse(parser, sign, "this line may continue the last or stand alone; end one with ';'");
    }
    const bool line_ends_it = parser_in(parser, DIALECT_FORMULA) && at_line_start(parser);
    if (!at_end_of_statement(parser) && !line_ends_it)
        return parser_unexpected(parser, node->kind == SYNTAX_ASSIGN ? "an operator or ';'" : "an operator or the end");
    if (!parser_accept(parser, ";") && parser_in(parser, DIALECT_PYTHON) && parser->token->kind != TOKEN_NEWLINE)
        return parser_unexpected(parser, "the end of the line");
    parser->token += parser->token->kind == TOKEN_NEWLINE;
    return node;
}

static struct syntax *any_statement(struct parser *parser)
{
    const struct token *const start = parser->token;
    const bool python = parser_in(parser, DIALECT_PYTHON);
    if (python && token_among(start, "def class @"))
        return parse_definition(parser);
    if (parser_in(parser, DIALECT_C) && token_is(start, "struct") && start[1].kind == TOKEN_NAME &&
        token_is(start + 2, "{") && token_is(start + 3, "}")) {
        parser->token += 4; /* an empty one is only a tag */
        return syntax_new(parser, SYNTAX_BLOCK, start);
    }
    for (size_t i = 0; i < COUNT_OF(unread_constructs); i++)
        if (token_among(start, unread_constructs[i].words) && !token_among(start + 1, assignments))
            return parser_refuse(parser, start,
                                 "%s '%s' is not read. Write the steps for one element, or run the code: %s",
                                 unread_constructs[i].construct, start->text, RUN_IT_INSTEAD);
    if (token_is(start, "if"))
        return at_c_if(parser) ? c_if(parser, syntax_new(parser, SYNTAX_IF, parser_take(parser))) : python_if(parser);
    return !python && token_is(start, "{") ? parse_braces(parser) : terminated_statement(parser);
}

/* A Python file may hold anything beside the function that is wanted. So the error is kept for later, and the
 * statement's line is passed over. Its body is parsed, because that may bind names. */
static struct syntax *unread_statement(struct parser *parser, const struct token *start)
{
    struct syntax *const node = syntax_new(parser, SYNTAX_UNREAD, start);
    node->refusal = copy_string(parser->error->message);
    const struct token *header;
    parser->token = start;
    do {
        header = parser->token;
        parser_skip_to(parser, "");
        parser_take(parser);
    } while (token_is(header, "@") && parser->token->kind != TOKEN_END);
    if (parser->token - header < 2 || !token_is(parser->token - 2, ":"))
        return node;
    parser->token -= 2;
    return syntax_adopt(node, parse_suite(parser, header));
}

struct syntax *parse_statement(struct parser *parser)
{
    const struct token *const start = parser->token;
    struct syntax *node = any_statement(parser);
    if (!node && parser_in(parser, DIALECT_PYTHON) && !parser->fatal)
        node = unread_statement(parser, start);
    if (node) {
        node->first = start;
        node->end = parser->token;
    }
    return node;
}

struct syntax *parse_program(struct parser *parser)
{
    struct syntax *program = syntax_new(parser, SYNTAX_BLOCK, parser->tree->tokens.items);
    if (parser->token->kind == TOKEN_END && parser_in(parser, DIALECT_FORMULA))
        return parser_unexpected(parser, "a number, a name or '('");
    while (program && parser->token->kind != TOKEN_END) {
        const bool function = parser_in(parser, DIALECT_C) && c_function_name(parser->token);
        if (parser_in(parser, DIALECT_PYTHON) && at_line_start(parser) &&
            parser->token->indent > program->token->indent && program->count > 0)
            return fail_indentation(parser);
        program = syntax_adopt(program, function ? parse_c_function(parser) : parse_statement(parser));
    }
    if (program)
        program->end = parser->token;
    return program;
}
