/* Expressions, in all dialects:
 *
 *   list       = expression { "," expression } [","]
 *   expression = lambda | either [ "?" expression ":" expression | "if" expression "else" expression ]
 *   either     = both { ("||" | "or") both }
 *   both       = negation { ("&&" | "and") negation }
 *   negation   = "not" negation | comparison
 *   comparison = bits [ ("<" | "<=" | ">" | ">=" | "==" | "!=" | "is" ["not"] | "in") bits ]
 *   bits       = sum { ("|" | "&" | "<<" | ">>") sum }                  "&" binds tighter than "|"
 *   sum        = product { ("+" | "-") product }
 *   product    = unary { ("*" | "/" | "//" | "%" | "@") unary }
 *   unary      = ("+" | "-" | "!" | "~" | "(" type ")") unary | postfix [ ("^" | "**") unary ]
 *   postfix    = primary { ("." | "::") NAME | "(" [ argument { "," argument } [","] ] ")" | "[" ... "]" | types }
 *   types      = "<" NAME { "," NAME } ">"                             before a call, in a whole function of C++
 *   argument   = [NAME "="] expression
 *   primary    = NUMBER | STRING | ["::"] NAME | "(" list ")" | "[" list "]" | "static_cast" "<" type ">" primary
 *
 * Where Python and C would group the same text differently, it is refused. */
#include "numerics/syntax/parser.h"

enum level {
    LEVEL_EITHER,
    LEVEL_BOTH,
    LEVEL_NEGATION,
    LEVEL_COMPARISON,
    LEVEL_BIT_OR,
    LEVEL_BIT_AND,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY
};

static const char *const operators[LEVEL_UNARY] = {
    [LEVEL_EITHER] = "|| or", [LEVEL_BOTH] = "&& and",
    [LEVEL_NEGATION] = "",    [LEVEL_COMPARISON] = "< <= > >= == != is in",
    [LEVEL_BIT_OR] = "|",     [LEVEL_BIT_AND] = "& << >>",
    [LEVEL_SUM] = "+ -",      [LEVEL_PRODUCT] = "* / // % @",
};

bool is_reserved_word(const struct token *token)
{
    return token_among(token, "if else elif and or not is in for while return lambda");
}

/* In a formula a line may go on, or the next may start another statement. */
static bool may_start_statement(const struct parser *parser)
{
    return parser_in(parser, DIALECT_FORMULA) && parser->token->starts_line && parser->brackets == 0;
}

static struct syntax *within_brackets(struct parser *parser, grammar_rule *rule)
{
    parser->brackets++;
    struct syntax *const node = parser_nested(parser, rule);
    parser->brackets--;
    return node;
}

static struct syntax *closed(struct parser *parser, struct syntax *node, const char *bracket, const char *wanted)
{
    return !node || parser_accept(parser, bracket) ? node : parser_unexpected(parser, wanted);
}

static struct syntax *static_cast(struct parser *parser)
{
    const struct token *const type = parser_expect(parser, "<") ? parse_type(parser) : NULL;
    if (!type || !parser_expect(parser, ">") || !parser_expect(parser, "("))
        return NULL;
    struct syntax *const cast = syntax_new(parser, SYNTAX_CAST, type);
    return closed(parser, syntax_adopt(cast, within_brackets(parser, parse_expression)), ")", "an operator or ')'");
}

static struct syntax *bracketed(struct parser *parser)
{
    const struct token *const opening = parser_take(parser);
    struct syntax *node = token_among(parser->token, ") ]") ? syntax_new(parser, SYNTAX_TUPLE, opening)
                                                            : within_brackets(parser, parse_expression_list);
    if (token_is(opening, "[")) {
        if (node && (node->kind != SYNTAX_TUPLE || node->bracketed))
            node = syntax_adopt(syntax_new(parser, SYNTAX_TUPLE, opening), node);
        node = closed(parser, node, "]", "an operator or ']'");
    } else {
        node = closed(parser, node, ")", "an operator or ')'");
    }
    if (node)
        node->bracketed = true;
    return node;
}

static struct syntax *primary(struct parser *parser)
{
    if (parser->token->kind == TOKEN_NUMBER)
        return syntax_new(parser, SYNTAX_NUMBER, parser_take(parser));
    if (parser->token->kind == TOKEN_STRING)
        return syntax_new(parser, SYNTAX_STRING, parser_take(parser));
    if (token_among(parser->token, "( ["))
        return bracketed(parser);
    if (parser_accept(parser, "static_cast"))
        return static_cast(parser);
    parser_accept(parser, "::");
    if (parser->token->kind != TOKEN_NAME || is_reserved_word(parser->token))
        return parser_unexpected(parser, "a number, a name or '('");
    return syntax_new(parser, SYNTAX_NAME, parser_take(parser));
}

static struct syntax *argument(struct parser *parser)
{
    if (parser->token->kind != TOKEN_NAME || !token_is(parser->token + 1, "=") || parser_in(parser, DIALECT_C))
        return parse_expression(parser);
    struct syntax *const keyword = syntax_new(parser, SYNTAX_KEYWORD, parser->token);
    parser->token += 2;
    return syntax_adopt(keyword, parse_expression(parser));
}

static struct syntax *call(struct parser *parser)
{
    struct syntax *node = syntax_new(parser, SYNTAX_CALL, parser_take(parser));
    while (node && !token_is(parser->token, ")")) {
        node = syntax_adopt(node, within_brackets(parser, argument));
        if (!parser_accept(parser, ","))
            break;
    }
    return closed(parser, node, ")", "',' or ')'");
}

/* The ">" of f<float, T>(...), or NULL. */
static const struct token *end_of_template_arguments(const struct parser *parser)
{
    const struct token *token = parser->token;
    if (!parser_in(parser, DIALECT_C) || !token_is(token, "<"))
        return NULL;
    while ((token == parser->token || token_is(token, ",")) && token[1].kind == TOKEN_NAME)
        token += 2;
    return token_is(token, ">") && token_is(token + 1, "(") ? token : NULL;
}

static struct syntax *postfix_link(struct parser *parser)
{
    const struct token *const closing = end_of_template_arguments(parser);
    if (closing) {
        struct syntax *const types = syntax_new(parser, SYNTAX_TYPES, parser->token);
        parser->token = closing + 1;
        return types;
    }
    if (token_is(parser->token, "("))
        return call(parser);
    const struct token *const token = parser_take(parser);
    if (token_is(token, "[")) {
        parser->token = token_closing(token);
        return closed(parser, syntax_new(parser, SYNTAX_SUBSCRIPT, token), "]", "']'");
    }
    if (parser->token->kind != TOKEN_NAME)
        return parser_unexpected(parser, "a name");
    return syntax_new(parser, SYNTAX_MEMBER, parser_take(parser));
}

static struct syntax *chain_from(struct parser *parser, struct syntax *first)
{
    return syntax_adopt(syntax_new(parser, SYNTAX_CHAIN, first->token), first);
}

static bool at_postfix_link(const struct parser *parser)
{
    return token_among(parser->token, ". ::") || end_of_template_arguments(parser) ||
           (token_among(parser->token, "( [") && !may_start_statement(parser));
}

static struct syntax *postfix(struct parser *parser)
{
    struct syntax *node = primary(parser);
    if (node && at_postfix_link(parser))
        node = chain_from(parser, node);
    while (node && at_postfix_link(parser))
        node = syntax_adopt(node, postfix_link(parser));
    return node;
}

static bool is_increment(const struct parser *parser, const struct token *sign)
{
    return parser->tree->looks_like_c && token_among(sign, "+ -") && token_is(sign + 1, sign->text) &&
           sign[1].offset == sign->offset + 1;
}

static struct syntax *refuse_increment(struct parser *parser)
{
    const char *const sign = parser->token->text;
    return parser_refuse(parser, parser->token,
                         "C's '%s%s' is not read; write 't %s= 1;', or put a space between two signs", sign, sign,
                         sign);
}

static struct syntax *unary(struct parser *parser)
{
    if (is_increment(parser, parser->token))
        return refuse_increment(parser);
    if (token_among(parser->token, "+ - ! ~")) {
        struct syntax *const node = syntax_new(parser, SYNTAX_UNARY, parser_take(parser));
        return syntax_adopt(node, parser_nested(parser, unary));
    }
    if (at_cast(parser)) {
        parser_take(parser);
        const struct token *const type = parse_type(parser);
        if (!type || !parser_expect(parser, ")"))
            return NULL;
        return syntax_adopt(syntax_new(parser, SYNTAX_CAST, type), parser_nested(parser, unary));
    }
    struct syntax *const base = postfix(parser);
    if (!base || !token_among(parser->token, "^ **"))
        return base;
    struct syntax *const power = syntax_new(parser, SYNTAX_OPERATOR, parser_take(parser));
    return syntax_adopt(chain_from(parser, base), syntax_adopt(power, parser_nested(parser, unary)));
}

/* The "&" or "|" at the top of an operand without brackets, or NULL. */
static const struct token *bare_bit_operator(const struct syntax *operand)
{
    const bool bare = operand->kind == SYNTAX_CHAIN && !operand->bracketed;
    return bare && token_among(last_child(operand)->token, "& |") ? last_child(operand)->token : NULL;
}

static struct syntax *checked_comparison(struct parser *parser, struct syntax *chain)
{
    const struct token *bit = bare_bit_operator(chain->children[0]);
    if (!bit)
        bit = bare_bit_operator(chain->children[1]->children[0]);
    if (bit)
        return parser_refuse(parser, bit, "Python and C group '%s' and comparisons differently; write (a<x) %s (x<b)",
                             bit->text, bit->text);
    if (token_among(parser->token, operators[LEVEL_COMPARISON]))
        return parser_refuse(parser, parser->token, "comparisons do not chain; write (a<x) & (x<b)");
    return chain;
}

static struct syntax *operands(struct parser *parser, enum level level);

static struct syntax *negation(struct parser *parser)
{
    if (!token_is(parser->token, "not"))
        return operands(parser, LEVEL_COMPARISON);
    if (parser_in(parser, DIALECT_C))
        return parser_refuse(parser, parser->token, "'not' binds differently in C++ and Python; write '!'");
    struct syntax *const node = syntax_new(parser, SYNTAX_UNARY, parser_take(parser));
    return syntax_adopt(node, parser_nested(parser, negation));
}

static struct syntax *operands(struct parser *parser, enum level level)
{
    if (level == LEVEL_UNARY)
        return unary(parser);
    if (level == LEVEL_NEGATION)
        return negation(parser);
    struct syntax *node = operands(parser, level + 1);
    if (node && token_among(parser->token, operators[level]))
        node = chain_from(parser, node);
    while (node && token_among(parser->token, operators[level])) {
        if (is_increment(parser, parser->token))
            return refuse_increment(parser);
        struct syntax *const link = syntax_new(parser, SYNTAX_OPERATOR, parser_take(parser));
        if (token_is(link->token, "is"))
            parser_accept(parser, "not");
        node = syntax_adopt(node, syntax_adopt(link, operands(parser, level + 1)));
        if (node && level == LEVEL_COMPARISON)
            return checked_comparison(parser, node);
    }
    return node;
}

struct syntax *parse_expression(struct parser *parser)
{
    if (token_is(parser->token, "lambda") && parser_in(parser, DIALECT_PYTHON))
        return parser_nested(parser, parse_lambda);
    struct syntax *const first = operands(parser, LEVEL_EITHER);
    const bool c_style = token_is(parser->token, "?");
    if (!first || !(c_style || (token_is(parser->token, "if") && !may_start_statement(parser))))
        return first;
    struct syntax *const choice = syntax_adopt(syntax_new(parser, SYNTAX_CHOICE, parser_take(parser)), first);
    if (!syntax_adopt(choice, parser_nested(parser, parse_expression)) ||
        !parser_expect(parser, c_style ? ":" : "else"))
        return NULL;
    return syntax_adopt(choice, parser_nested(parser, parse_expression));
}

struct syntax *parse_expression_list(struct parser *parser)
{
    struct syntax *const first = parse_expression(parser);
    if (!first || !token_is(parser->token, ",") || parser->tree->looks_like_c)
        return first;
    struct syntax *tuple = syntax_adopt(syntax_new(parser, SYNTAX_TUPLE, parser->token), first);
    while (tuple && parser_accept(parser, ",") && parser->token->kind != TOKEN_NEWLINE &&
           !token_among(parser->token, ") ] ="))
        tuple = syntax_adopt(tuple, parse_expression(parser));
    return tuple;
}
