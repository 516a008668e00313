/* What only C, C++ and CUDA have:
 *
 *   c_function  = ["template" "<" ... ">"] { MACRO } type NAME "(" [ parameter { "," parameter } ] ")" { QUALIFIER }
 * braces parameter   = type ["&"] [NAME] ["=" expression]                      a reference must be const declaration =
 * type NAME ["=" expression] { "," NAME ["=" expression] } type        = { QUALIFIER } NAME { "::" NAME } { QUALIFIER }
 *
 * A MACRO is a name in capitals, such as CUTLASS_DEVICE. Integers, pointers and arrays are refused here. */
#include "numerics/syntax/parser.h"

#define COMPILE_IT "compile the file with --source FILE:NAME"

static const char qualifiers[] =
    "const constexpr static inline extern \"C\" volatile register noexcept __device__ "
    "__host__ __global__ __constant__ __forceinline__ __forceinline __noinline__ __inline__ __inline";
static const char real_types[] = "float double __half __nv_bfloat16 nv_bfloat16 _Float16 scalar_t bool auto void";
static const char integer_types[] = "int unsigned signed long short char size_t ptrdiff_t uint int8_t int16_t int32_t "
                                    "int64_t uint8_t uint16_t uint32_t uint64_t";

bool is_c_type(const struct token *token)
{
    return token->kind == TOKEN_NAME && (token_among(token, real_types) || token_among(token, integer_types));
}

static const struct token *after_qualifiers(const struct token *token)
{
    while (token_among(token, qualifiers))
        token++;
    return token;
}

/* The last name of a::b::c. */
static const struct token *unqualified(const struct token *name)
{
    while (name->kind == TOKEN_NAME && token_is(name + 1, "::"))
        name += 2;
    return name;
}

static bool is_plain_name(const struct token *token)
{
    return token->kind == TOKEN_NAME && !is_reserved_word(token);
}

const struct token *parse_type(struct parser *parser)
{
    const struct token *const type = parser->token = unqualified(after_qualifiers(parser->token));
    if (type->kind != TOKEN_NAME) {
        parser_unexpected(parser, "a type");
        return NULL;
    }
    parser->token = after_qualifiers(type + 1);
    const char *const source = parser->tree->source;
    if (token_is(parser->token, "*"))
        fail_at(parser->error, source, parser->token->offset,
                "pointers are not read; paste the function of one element, or " COMPILE_IT);
    else if (token_among(type, integer_types))
        fail_at(parser->error, source, type->offset,
                "integer variables and casts ('%s') are not read; use floats with trunc(), or " COMPILE_IT, type->text);
    else
        return type;
    return NULL;
}

bool at_declaration(const struct parser *parser)
{
    if (parser_in(parser, DIALECT_PYTHON) || !is_plain_name(parser->token))
        return false;
    const struct token *const type = unqualified(after_qualifiers(parser->token));
    if (!is_plain_name(type))
        return false;
    if (is_c_type(type) && token_among(type + 1, "* &"))
        return true;
    const struct token *const name = after_qualifiers(type + 1);
    return is_plain_name(name) && (is_c_type(type) || (!name->starts_line && token_among(name + 1, "= ; , [")));
}

bool at_cast(const struct parser *parser)
{
    if (parser_in(parser, DIALECT_PYTHON) || !token_is(parser->token, "("))
        return false;
    const struct token *const type = unqualified(after_qualifiers(parser->token + 1));
    if (type->kind != TOKEN_NAME)
        return false;
    if (is_c_type(type))
        return !token_is(type + 1, "(");
    if (!token_is(type + 1, ")"))
        return false;
    const struct token *const operand = type + 2;
    if (token_is(type, "T") ? parser_in(parser, DIALECT_C) : token_is(type, "half") && !parser->half_is_variable)
        return operand->kind != TOKEN_END && (operand->kind != TOKEN_SYMBOL || token_among(operand, "( + - !"));
    return !operand->starts_line && (operand->kind == TOKEN_NUMBER || is_plain_name(operand));
}

struct syntax *parse_declaration(struct parser *parser)
{
    const struct token *const start = parser->token, *const type = parse_type(parser);
    if (!type)
        return NULL;
    const bool is_static = token_find(start, parser->token, "static") != NULL;
    struct syntax *const all = syntax_new(parser, SYNTAX_BLOCK, start);
    do {
        if (parser->token->kind != TOKEN_NAME || token_among(parser->token + 1, "[ ( {"))
            return parser_refuse(
                parser, parser->token,
                "arrays, references and prototypes are not read; declare 'TYPE NAME = VALUE;', or " COMPILE_IT);
        struct syntax *const one = syntax_new(parser, SYNTAX_DECLARE, parser_take(parser));
        one->type = type;
        one->is_static = is_static;
        if (parser_accept(parser, "=") && !syntax_adopt(one, parse_expression(parser)))
            return NULL;
        syntax_adopt(all, one);
    } while (parser_accept(parser, ","));
    return all;
}

/* Past a template's header, or at the end if that never closes. */
static const struct token *after_template(const struct token *token)
{
    if (!token_is(token, "template"))
        return token;
    while (token->kind != TOKEN_END && !token_is(token, ">"))
        token++;
    return token + (token->kind != TOKEN_END);
}

/* Where the parameters open: `operator()` has a pair of brackets before them. */
static const struct token *parameters_of(const struct token *name)
{
    const bool call_operator = token_is(name, "operator") && token_is(name + 1, "(") && token_is(name + 2, ")");
    return call_operator ? name + 3 : name + 1;
}

const struct token *c_function_name(const struct token *start)
{
    const struct token *const first = after_template(start), *token = first;
    while (is_plain_name(token) || token_among(token, ":: * & \"C\""))
        token++;
    if (token - first < 2 || !is_plain_name(token - 1) || !token_is(parameters_of(token - 1), "("))
        return NULL;
    const struct token *const closing = token_closing(parameters_of(token - 1));
    return closing->kind != TOKEN_END && token_is(after_qualifiers(closing + 1), "{") ? token - 1 : NULL;
}

static bool is_attribute_macro(const struct token *token)
{
    return token->kind == TOKEN_NAME && strspn(token->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == token->length;
}

static struct syntax *parameter(struct parser *parser)
{
    const struct token *const start = parser->token, *const type = parse_type(parser);
    if (!type)
        return NULL;
    if (token_is(parser->token, "&") && !token_find(start, parser->token, "const"))
        return parser_refuse(parser, parser->token, "a reference that is not const is not read; " COMPILE_IT);
    parser_accept(parser, "&");
    const bool unnamed = parser->token->kind != TOKEN_NAME;
    struct syntax *const node = syntax_new(parser, SYNTAX_PARAMETER, unnamed ? parser->token : parser_take(parser));
    node->type = type;
    return parser_accept(parser, "=") ? syntax_adopt(node, parse_expression(parser)) : node;
}

struct syntax *parse_c_function(struct parser *parser)
{
    struct syntax *function = syntax_new(parser, SYNTAX_FUNCTION, c_function_name(parser->token));
    function->first = parser->token;
    parser->token = after_qualifiers(after_template(parser->token));
    while (is_attribute_macro(parser->token) && after_qualifiers(parser->token + 1) < function->token)
        parser->token = after_qualifiers(parser->token + 1);
    function->type = parse_type(parser);
    if (!function->type)
        return NULL;
    if (parser->token != function->token)
        return parser_unexpected(parser, "the function's name");
    parser->token = parameters_of(function->token) + 1;
    while (function && !token_is(parser->token, ")")) {
        function = syntax_adopt(function, parameter(parser));
        if (!parser_accept(parser, ","))
            break;
    }
    if (!function || !parser_expect(parser, ")"))
        return NULL;
    parser->token = after_qualifiers(parser->token);
    if (!syntax_adopt(function, parse_braces(parser)))
        return NULL;
    function->end = parser->token;
    return function;
}
