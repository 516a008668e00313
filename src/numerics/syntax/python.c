/* What only Python has:
 *
 *   definition = { "@" ... new line } ("def" NAME "(" parameters ")" ["->" annotation] | "class" NAME ["(" ... ")"])
 * suite lambda     = "lambda" parameters ":" expression parameters = [ parameter { "," parameter } [","] ] parameter  =
 * "/" | "*" | ["*" | "**"] NAME [":" annotation] ["=" expression] import     = "import" alias { "," alias } | "from"
 * path "import" ("*" | ["("] alias { "," alias } [")"]) alias      = path ["as" NAME] path       = { "." } NAME { "."
 * NAME }
 *
 * Annotations are passed over, as Python itself does. */
#include "numerics/syntax/parser.h"

static struct syntax *named(struct parser *parser, enum syntax_kind kind)
{
    if (parser->token->kind != TOKEN_NAME)
        return parser_unexpected(parser, "a name");
    return syntax_new(parser, kind, parser_take(parser));
}

/* `closing` is ")" or, in a lambda, ":". */
static struct syntax *add_parameters(struct parser *parser, struct syntax *function, const char *closing)
{
    bool keyword_only = false;
    do {
        keyword_only |= parser_accept(parser, "*") || parser_accept(parser, "**");
        if (parser_accept(parser, "/") || token_is(parser->token, ",") || token_is(parser->token, closing))
            continue;
        struct syntax *const parameter = named(parser, SYNTAX_PARAMETER);
        if (!syntax_adopt(function, parameter))
            return NULL;
        parameter->keyword_only = keyword_only;
        if (*closing == ')' && parser_accept(parser, ":"))
            parser_skip_to(parser, ", = )");
        if (parser_accept(parser, "=") && !syntax_adopt(parameter, parse_expression(parser)))
            return NULL;
    } while (parser_accept(parser, ","));
    return parser_expect(parser, closing) ? function : NULL;
}

struct syntax *parse_lambda(struct parser *parser)
{
    struct syntax *const function = syntax_new(parser, SYNTAX_FUNCTION, parser_take(parser));
    if (!add_parameters(parser, function, ":"))
        return NULL;
    struct syntax *const body = syntax_new(parser, SYNTAX_RETURN, parser->token);
    if (!syntax_adopt(body, parse_expression(parser)))
        return NULL;
    function->end = parser->token;
    return syntax_adopt(function, body);
}

struct syntax *parse_definition(struct parser *parser)
{
    while (token_is(parser->token, "@")) {
        parser_skip_to(parser, "");
        parser_take(parser);
    }
    const struct token *const header = parser->token;
    const bool is_class = parser_accept(parser, "class");
    if (!is_class && !parser_expect(parser, "def"))
        return NULL;
    struct syntax *const node = named(parser, is_class ? SYNTAX_CLASS : SYNTAX_FUNCTION);
    if (!node || (!is_class && !(parser_expect(parser, "(") && add_parameters(parser, node, ")"))))
        return NULL;
    if (token_among(parser->token, "( ->"))
        parser_skip_to(parser, ":");
    return syntax_adopt(node, parse_suite(parser, header));
}

/* The dots of a relative import count as a name, which is no library's. */
static struct syntax *add_path(struct parser *parser, struct syntax *import)
{
    while (token_among(parser->token, ". ..."))
        syntax_adopt(import, syntax_new(parser, SYNTAX_NAME, parser_take(parser)));
    if (token_is(parser->token, "import") && import->count > 0)
        return import;
    do
        import = syntax_adopt(import, named(parser, SYNTAX_NAME));
    while (import && parser_accept(parser, "."));
    return import;
}

/* `from` holds the path after "from", which may be empty. */
static struct syntax *alias(struct parser *parser, const struct syntax *from)
{
    struct syntax *const import = syntax_new(parser, SYNTAX_IMPORT, parser->token);
    for (size_t i = 0; i < from->count; i++)
        syntax_adopt(import, from->children[i]);
    if (from->count > 0 && parser_accept(parser, "*"))
        return import;
    if (!add_path(parser, import))
        return NULL;
    if (!parser_accept(parser, "as")) {
        import->count = from->count + 1; /* `import a.b` binds a */
        return import;
    }
    import->token = parser->token;
    return named(parser, SYNTAX_NAME) ? import : NULL;
}

struct syntax *parse_import(struct parser *parser)
{
    struct syntax *imports = syntax_new(parser, SYNTAX_BLOCK, parser->token);
    struct syntax *const from = syntax_new(parser, SYNTAX_IMPORT, parser->token);
    if ((parser_accept(parser, "from") && !add_path(parser, from)) || !parser_expect(parser, "import"))
        return NULL;
    if (from->count > FORMULA_MAX_DEPTH)
        return parser_refuse(parser, from->token, "this path has more than %d names", FORMULA_MAX_DEPTH);
    const bool bracketed = parser_accept(parser, "(");
    do
        imports = syntax_adopt(imports, alias(parser, from));
    while (imports && parser_accept(parser, ",") && !token_is(parser->token, ")"));
    return imports && (!bracketed || parser_expect(parser, ")")) ? imports : NULL;
}
