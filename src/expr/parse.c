/* Recursive descent over this grammar:
 *
 *   formula    = { type* NAME "=" choice (";" | new line) } ["return"] choice [";"]
 *   choice     = comparison [ "?" choice ":" choice | "if" comparison "else" choice ]
 *   comparison = sum [ ("<" | "<=" | ">" | ">=" | "==" | "!=") sum ]
 *   sum        = product { ("+" | "-") product }
 *   product    = signed { ("*" | "/") signed }
 *   signed     = ("+" | "-") signed | postfix [ ("^" | "**") signed ]
 *   postfix    = primary { "." NAME arguments }
 *   primary    = NUMBER | "(" choice ")" | { MODULE ("." | "::") } NAME [arguments]
 *   arguments  = "(" [ [NAME "="] choice { "," [NAME "="] choice } ] ")"
 */
#include "expr/parse.h"

#include "base/memory.h"
#include "base/names.h"
#include "expr/lexer.h"

#include <stdlib.h>
#include <string.h>

static const char modules[] = "torch nn functional f np numpy math jnp jax lax special scipy tf tl libdevice std cuda";
static const char type_words[] = "const constexpr static auto float double";

/* Names from other languages, in terms of this one. Their arguments are a and b. */
static const struct shorthand {
    const char *names;
    int arity;
    const char *formula;
} shorthands[] = {
    {"e m_e", 0, "exp(1)"},
    {"m_pi cudart_pi_f", 0, "pi"},
    {"m_pi_2", 0, "pi/2"},
    {"m_1_pi", 0, "1/pi"},
    {"m_2_pi", 0, "2/pi"},
    {"m_2_sqrtpi", 0, "2/sqrt(pi)"},
    {"m_sqrt2", 0, "sqrt(2)"},
    {"m_sqrt1_2", 0, "sqrt(0.5)"},
    {"m_ln2", 0, "log(2)"},
    {"m_log2e", 0, "1/log(2)"},
    {"square", 1, "a^2"},
    {"reciprocal", 1, "1/a"},
    {"sign", 1, "(a>0)-(a<0)"},
    {"zeros_like", 1, "0"},
    {"ones_like", 1, "1"},
    {"relu6", 1, "where(a<=0,0,where(a>=6,6,a))"},
    {"silu", 1, "a*sigmoid(a)"},
    {"softplus", 1, "where(a>20,a,log1p(exp(a)))"},
    {"clamp_min", 2, "where(a<b,b,a)"},
    {"clamp_max", 2, "where(a>b,b,a)"},
};

struct parser {
    struct expr *expr;
    const char *source;
    struct token token;
    struct binding *names;
    size_t name_count;
    int depth;
    struct error *error;
};

struct arguments {
    node_id node[MAX_OPERANDS];
    int count;
    bool open_ended; /* a bound of clamp may be missing: there was a keyword or a None */
};

static node_id choice(struct parser *parser);

static struct token after(const struct parser *parser, const struct token *token)
{
    return token_at(parser->source, token->offset + token->length);
}

static void advance(struct parser *parser)
{
    parser->token = after(parser, &parser->token);
}

static bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

static bool accept(struct parser *parser, const char *text)
{
    const bool found = token_is(&parser->token, text);
    if (found)
        advance(parser);
    return found;
}

static node_id unexpected(const struct parser *parser, const char *wanted)
{
    if (parser->token.kind == TOKEN_END)
        fail_at(parser->error, parser->source, parser->token.offset, "the formula ends where %s should be", wanted);
    else
        fail_at(parser->error, parser->source, parser->token.offset, "found '%s' where %s should be",
                parser->token.text, wanted);
    return NO_NODE;
}

static node_id placed(const struct parser *parser, node_id id, size_t offset)
{
    parser->expr->nodes[id].offset = (int32_t)offset;
    return id;
}

static node_id nested(struct parser *parser, node_id (*rule)(struct parser *))
{
    if (parser->depth == FORMULA_MAX_DEPTH) {
        fail_at(parser->error, parser->source, parser->token.offset,
                "the formula is nested more than %d deep; name its parts with 't=...;'", FORMULA_MAX_DEPTH);
        return NO_NODE;
    }
    parser->depth++;
    const node_id id = rule(parser);
    parser->depth--;
    return id;
}

static node_id bound_node(const struct parser *parser, const char *name)
{
    /* Letter case is ignored, unless it is all that tells two names apart. */
    node_id alike = NO_NODE;
    for (size_t i = parser->name_count; i-- > 0;) {
        if (strcmp(parser->names[i].name, name) == 0)
            return parser->names[i].node;
        if (alike == NO_NODE && names_equal(parser->names[i].name, name))
            alike = parser->names[i].node;
    }
    return alike;
}

static const struct shorthand *find_shorthand(const char *name, bool called)
{
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if ((shorthands[i].arity > 0) == called && name_in_list(name, shorthands[i].names))
            return &shorthands[i];
    return NULL;
}

static node_id expand(const struct parser *parser, const struct shorthand *shorthand, node_id a, node_id b,
                      size_t offset)
{
    const struct binding names[] = {{"a", a}, {"b", b}};
    const node_id first = (node_id)parser->expr->count;
    const node_id root = expr_parse(parser->expr, shorthand->formula, names, COUNT_OF(names), parser->error);
    for (node_id id = first; id <= root; id++)
        placed(parser, id, offset);
    return root;
}

static enum op find_function(const char *name)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        if ((op_table[op].notation == NOTATION_FUNCTION && names_equal(name, op_table[op].name)) ||
            name_in_list(name, op_table[op].aliases))
            return op;
    return OP_COUNT;
}

/* Also as C and CUDA spell it: expf, __expf. */
static enum op find_c_function(const struct token *name)
{
    struct token bare = *name;
    const char *const start = bare.text + strspn(bare.text, "_");
    const size_t length = strlen(bare.text);
    if (find_function(start) == OP_COUNT && bare.text[length - 1] == 'f')
        bare.text[length - 1] = '\0';
    return find_function(start);
}

static node_id fail_unknown_name(const struct parser *parser, const struct token *name, bool called)
{
    struct suggestion suggestion = {.typed = name->text};
    for (enum op op = 0; called && op < OP_COUNT; op++)
        if (op_table[op].notation == NOTATION_FUNCTION)
            suggestion_consider(&suggestion, op_table[op].name);
    for (size_t i = 0; !called && i < parser->name_count; i++)
        suggestion_consider(&suggestion, parser->names[i].name);
    struct error cause;
    fail_unknown(&cause, called ? "function" : "name", &suggestion,
                 called                              ? "'actprec list' shows the functions."
                 : find_c_function(name) != OP_COUNT ? "A function needs its brackets."
                 : name_in_list(name->text, "y u v") ? "y is only in gradient formulas; u and v only where the "
                                                       "definition has them."
                                                     : "Bind a name first, as in 't=2*x; t+1'.");
    fail_at(parser->error, parser->source, name->offset, "%s", cause.message);
    return NO_NODE;
}

/* Keywords place the bounds of clamp; the others go by position. */
static bool argument(struct parser *parser, const struct token *name, struct arguments *arguments)
{
    int position = arguments->count;
    const struct token next = after(parser, &parser->token);
    if (parser->token.kind == TOKEN_NAME && token_is(&next, "=")) {
        const bool low = name_in_list(parser->token.text, "min a_min");
        if (find_c_function(name) != OP_CLAMP || !(low || name_in_list(parser->token.text, "max a_max")))
            return fail_at(parser->error, parser->source, parser->token.offset,
                           "'%s' takes no keyword '%s'; write the formula out", name->text, parser->token.text);
        position = low ? 1 : 2;
        arguments->open_ended = true;
        parser->token = after(parser, &next);
    }
    if (position == MAX_OPERANDS || arguments->node[position] != NO_NODE)
        return fail_at(parser->error, parser->source, parser->token.offset, "too many arguments for '%s'", name->text);
    arguments->count++;
    if (position > 0 && find_c_function(name) == OP_CLAMP && accept(parser, "None")) {
        arguments->open_ended = true;
        return true;
    }
    arguments->node[position] = nested(parser, choice);
    return arguments->node[position] != NO_NODE;
}

static node_id apply(const struct parser *parser, const struct token *name, const struct arguments *arguments)
{
    const node_id a = arguments->node[0], b = arguments->node[1], c = arguments->node[2];
    const enum op op = find_c_function(name);
    const struct shorthand *const shorthand = find_shorthand(name->text, true);
    struct format format;
    struct error not_a_format;
    if (op == OP_COUNT && !shorthand && !format_parse(name->text, &format, &not_a_format))
        return fail_unknown_name(parser, name, true);
    const bool one_bound = op == OP_CLAMP && a != NO_NODE && (b == NO_NODE) != (c == NO_NODE);
    if (one_bound && arguments->open_ended)
        return expand(parser, find_shorthand(c == NO_NODE ? "clamp_min" : "clamp_max", true), a, b == NO_NODE ? c : b,
                      name->offset);
    const int arity = op != OP_COUNT ? op_table[op].arity : shorthand ? shorthand->arity : 1;
    if (arguments->count != arity || (a != NO_NODE) + (b != NO_NODE) + (c != NO_NODE) != arity) {
        fail_at(parser->error, parser->source, name->offset, "'%s' takes %d argument%s, not %d", name->text, arity,
                arity == 1 ? "" : "s", arguments->count);
        return NO_NODE;
    }
    if (shorthand)
        return expand(parser, shorthand, a, b, name->offset);
    return placed(parser, op != OP_COUNT ? expr_op3(parser->expr, op, a, b, c) : expr_cast(parser->expr, &format, a),
                  name->offset);
}

/* `receiver` is the object of a method call, as in x.pow(2). */
static node_id call(struct parser *parser, const struct token *name, node_id receiver)
{
    struct arguments arguments = {{receiver, NO_NODE, NO_NODE}, receiver != NO_NODE, false};
    if (!accept(parser, "("))
        return unexpected(parser, "'('");
    if (!token_is(&parser->token, ")")) {
        do {
            if (!argument(parser, name, &arguments))
                return NO_NODE;
        } while (accept(parser, ","));
    }
    return accept(parser, ")") ? apply(parser, name, &arguments) : unexpected(parser, "',' or ')'");
}

static node_id named(struct parser *parser)
{
    struct token name = parser->token;
    bool in_module = false;
    for (advance(parser); bound_node(parser, name.text) == NO_NODE || in_module; advance(parser)) {
        if (!name_in_list(name.text, modules) || !(accept(parser, ".") || accept(parser, "::")))
            break;
        if (parser->token.kind != TOKEN_NAME)
            return unexpected(parser, "a name");
        name = parser->token;
        in_module = true;
    }
    const node_id bound = in_module ? NO_NODE : bound_node(parser, name.text);
    if (token_is(&parser->token, "(") && !(bound != NO_NODE && parser->token.starts_line))
        return call(parser, &name, NO_NODE);
    if (bound != NO_NODE)
        return bound;
    if (names_equal(name.text, "pi"))
        return placed(parser, expr_op0(parser->expr, OP_PI), name.offset);
    const struct shorthand *const constant = find_shorthand(name.text, false);
    return constant ? expand(parser, constant, NO_NODE, NO_NODE, name.offset) : fail_unknown_name(parser, &name, false);
}

static node_id number(struct parser *parser)
{
    const struct token token = parser->token;
    char *const spelling =
        copy_bytes(parser->source + token.offset, token.length < sizeof token.text ? strlen(token.text) : token.length);
    mpq_t value;
    mpq_init(value);
    node_id id = NO_NODE;
    if (token_value(parser->source, &token, value))
        id = placed(parser, expr_number(parser->expr, value, spelling), token.offset);
    else
        fail_absurd_constant(parser->error, parser->source, token.offset);
    mpq_clear(value);
    free(spelling);
    advance(parser);
    return id;
}

static node_id primary(struct parser *parser)
{
    if (parser->token.kind == TOKEN_NUMBER)
        return number(parser);
    if (parser->token.kind == TOKEN_NAME)
        return named(parser);
    if (!accept(parser, "("))
        return unexpected(parser, "a number, a name or '('");
    const node_id id = nested(parser, choice);
    return id == NO_NODE || accept(parser, ")") ? id : unexpected(parser, "an operator or ')'");
}

static node_id postfix(struct parser *parser)
{
    node_id id = primary(parser);
    while (id != NO_NODE && accept(parser, ".")) {
        const struct token name = parser->token;
        if (name.kind != TOKEN_NAME)
            return unexpected(parser, "a method's name");
        advance(parser);
        id = call(parser, &name, id);
    }
    return id;
}

static node_id binary(struct parser *parser, enum op op, node_id left, node_id right, size_t offset)
{
    return right == NO_NODE ? NO_NODE : placed(parser, expr_op2(parser->expr, op, left, right), offset);
}

static node_id signed_term(struct parser *parser)
{
    const size_t start = parser->token.offset;
    if (accept(parser, "+"))
        return nested(parser, signed_term);
    if (accept(parser, "-")) {
        const node_id id = nested(parser, signed_term);
        return id == NO_NODE ? NO_NODE : placed(parser, expr_op1(parser->expr, OP_NEG, id), start);
    }
    const node_id base = postfix(parser);
    const size_t offset = parser->token.offset;
    if (base != NO_NODE && (accept(parser, "^") || accept(parser, "**")))
        return binary(parser, OP_POW, base, nested(parser, signed_term), offset);
    return base;
}

static enum op operator_at(const struct parser *parser, enum precedence precedence)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_table[op].notation == NOTATION_OPERATOR && op_table[op].precedence == precedence &&
            token_is(&parser->token, op_table[op].name))
            return op;
    return OP_COUNT;
}

/* The rules comparison, sum and product. */
static node_id chain(struct parser *parser, enum precedence precedence)
{
    if (precedence == BINDS_SIGN)
        return signed_term(parser);
    node_id id = chain(parser, precedence + 1);
    enum op op;
    for (int length = 0; id != NO_NODE && (op = operator_at(parser, precedence)) != OP_COUNT; length++) {
        const size_t offset = parser->token.offset;
        if (precedence == BINDS_COMPARISON && length > 0) {
            /* Python and C read a<x<b differently. */
            fail_at(parser->error, parser->source, offset, "comparisons do not chain; write (a<x)*(x<b)");
            return NO_NODE;
        }
        advance(parser);
        id = binary(parser, op, id, chain(parser, precedence + 1), offset);
    }
    return id;
}

static node_id choice(struct parser *parser)
{
    const node_id first = chain(parser, BINDS_COMPARISON);
    const size_t offset = parser->token.offset;
    const bool c_style = token_is(&parser->token, "?");
    if (first == NO_NODE || !(accept(parser, "?") || accept(parser, "if")))
        return first;
    const node_id second = nested(parser, choice);
    if (second == NO_NODE)
        return NO_NODE;
    if (!accept(parser, c_style ? ":" : "else"))
        return unexpected(parser, c_style ? "':'" : "'else'");
    const node_id third = nested(parser, choice);
    if (third == NO_NODE)
        return NO_NODE;
    return placed(parser, expr_op3(parser->expr, OP_WHERE, c_style ? first : second, c_style ? second : first, third),
                  offset);
}

static node_id formula(struct parser *parser)
{
    for (;;) {
        struct token next = after(parser, &parser->token);
        for (; name_in_list(parser->token.text, type_words) && next.kind == TOKEN_NAME; next = after(parser, &next))
            parser->token = next;
        if (parser->token.kind != TOKEN_NAME || !token_is(&next, "="))
            break;
        const struct token name = parser->token;
        parser->token = after(parser, &next);
        const node_id value = choice(parser);
        if (value == NO_NODE)
            return NO_NODE;
        APPEND(parser->names, parser->name_count, (struct binding){copy_string(name.text), value});
        if (!accept(parser, ";") && !parser->token.starts_line)
            return unexpected(parser, "an operator or ';'");
    }
    accept(parser, "return");
    const node_id root = choice(parser);
    if (root == NO_NODE)
        return NO_NODE;
    const bool closed = accept(parser, ";");
    return parser->token.kind == TOKEN_END ? root : unexpected(parser, closed ? "the end" : "an operator or the end");
}

node_id expr_parse(struct expr *expr, const char *source, const struct binding *names, size_t name_count,
                   struct error *error)
{
    if (strlen(source) > FORMULA_MAX_BYTES) {
        error_set(error, STATUS_BAD_INPUT, "the formula '%.20s...' has %zu bytes; the limit is %d (64 KiB)", source,
                  strlen(source), FORMULA_MAX_BYTES);
        return NO_NODE;
    }
    struct parser parser = {.expr = expr, .source = source, .token = token_at(source, 0), .error = error};
    for (size_t i = 0; i < name_count; i++)
        APPEND(parser.names, parser.name_count, names[i]);
    const node_id root = formula(&parser);
    for (size_t i = name_count; i < parser.name_count; i++)
        free((char *)parser.names[i].name);
    free(parser.names);
    return root;
}
