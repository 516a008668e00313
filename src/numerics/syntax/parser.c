#include "numerics/syntax/parser.h"

#include "base/memory.h"

#include <stdio.h>

struct syntax *syntax_new(struct parser *parser, enum syntax_kind kind, const struct token *token)
{
    struct syntax *const node = allocate(1, sizeof *node);
    *node = (struct syntax){.kind = kind, .token = token, .first = token, .end = token};
    APPEND(parser->tree->nodes, parser->tree->node_count, node); /* NOLINT(bugprone-sizeof-expression) */
    return node;
}

struct syntax *syntax_adopt(struct syntax *parent, struct syntax *child)
{
    if (!parent || !child)
        return NULL;
    APPEND(parent->children, parent->count, child); /* NOLINT(bugprone-sizeof-expression) */
    return parent;
}

bool parser_in(const struct parser *parser, enum dialect dialect)
{
    return parser->tree->dialect == dialect;
}

const struct token *parser_take(struct parser *parser)
{
    return parser->token->kind == TOKEN_END ? parser->token : parser->token++;
}

bool parser_accept(struct parser *parser, const char *text)
{
    const bool found = token_is(parser->token, text);
    parser->token += found;
    return found;
}

bool parser_expect(struct parser *parser, const char *text)
{
    if (parser_accept(parser, text))
        return true;
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    parser_unexpected(parser, quoted);
    return false;
}

void parser_skip_to(struct parser *parser, const char *words)
{
    while (parser->token->kind != TOKEN_END && parser->token->kind != TOKEN_NEWLINE &&
           !token_among(parser->token, words)) {
        if (token_among(parser->token, "( [ {"))
            parser->token = token_closing(parser->token);
        parser_take(parser);
    }
}

struct syntax *parser_unexpected(struct parser *parser, const char *wanted)
{
    const struct token *const token = parser->token;
    if (token->kind == TOKEN_END || token->kind == TOKEN_NEWLINE)
        return parser_refuse(parser, token, "the %s ends where %s should be",
                             token->kind == TOKEN_END ? "formula" : "line", wanted);
    return parser_refuse(parser, token, "found '%.100s' where %s should be%s", token->text, wanted,
                         parser_in(parser, DIALECT_FORMULA) && !parser->tree->looks_like_c
                             ? ""
                             : ". For code beyond the parser, " RUN_IT_INSTEAD);
}

struct syntax *parser_nested(struct parser *parser, grammar_rule *rule)
{
    if (parser->depth == FORMULA_MAX_DEPTH) {
        parser->fatal = true;
        return parser_refuse(parser, parser->token,
                             "the formula is nested more than %d deep; name its parts with 't=...;'",
                             FORMULA_MAX_DEPTH);
    }
    parser->depth++;
    struct syntax *const node = rule(parser);
    parser->depth--;
    return node;
}
