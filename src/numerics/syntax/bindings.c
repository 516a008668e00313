#include "numerics/syntax/bindings.h"

#include "base/memory.h"

struct name_search {
    const char *name;
    const struct syntax *outermost;
    struct binders found;
    bool imported;
};

static bool names(const struct token *first, const struct token *end, const char *name)
{
    for (const struct token *token = first; token < end; token++)
        if (token->kind == TOKEN_NAME && token_is(token, name) && (token == first || !token_is(token - 1, ".")))
            return true;
    return false;
}

static const struct token *end_of_line(const struct token *token)
{
    while (token->kind != TOKEN_NEWLINE && token->kind != TOKEN_END)
        token++;
    return token;
}

static bool declares_global(const struct syntax *statement, const char *name)
{
    for (const struct token *token = statement->first; token < statement->end; token++)
        if (token_is(token, "global") && names(token, end_of_line(token), name))
            return true;
    return false;
}

/* Judges by its tokens alone a line that is not understood. */
static bool line_may_bind(const struct token *first, const char *name)
{
    while (token_is(first, "@") && end_of_line(first)->kind != TOKEN_END)
        first = end_of_line(first) + 1;
    const struct token *const end = end_of_line(first);
    if (token_among(first, "for del import from"))
        return names(first, end, name);
    for (const struct token *token = first; token < end; token++) {
        if (token_among(token, "def class as") && token_is(token + 1, name))
            return true;
        if (token_among(token, "= += -= *= /= //= **= :=") && names(first, token, name))
            return true;
        if (token_among(token, "( [ {"))
            token = token_closing(token);
    }
    return false;
}

/* `NAME.mul_(2)` and `NAME.forward = f` change it without binding it. A library's name is only ever used so. */
static bool may_change(const struct name_search *search, const struct token *first)
{
    return !search->imported && token_is(first, search->name) && token_among(first + 1, ". [");
}

static bool is_main_guard(const struct syntax *statement)
{
    return token_is(statement->token + 1, "__name__") && token_is(statement->token + 2, "==");
}

static void add(struct name_search *search, const struct syntax *statement, bool plain)
{
    APPEND(search->found.items, search->found.count, (struct binder){statement, search->outermost, plain});
}

static void visit_assignment(struct name_search *search, const struct syntax *node)
{
    const struct syntax *const target = node->children[0];
    if (may_change(search, node->first))
        add(search, node, false);
    else if ((target->kind == SYNTAX_NAME && token_is(target->token, search->name)) ||
             (target->kind == SYNTAX_TUPLE && names(node->first, node->token, search->name)))
        add(search, node, token_is(node->token, "="));
}

static void visit(struct name_search *search, const struct syntax *node)
{
    const bool is_definition = node->kind == SYNTAX_FUNCTION || node->kind == SYNTAX_CLASS;
    if ((is_definition || node->kind == SYNTAX_IMPORT) && token_is(node->token, search->name)) {
        search->imported |= node->kind == SYNTAX_IMPORT;
        add(search, node, true);
    } else if (node->kind == SYNTAX_ASSIGN) {
        visit_assignment(search, node);
    } else if ((is_definition && declares_global(node, search->name)) ||
               (node->kind == SYNTAX_EXPRESSION && may_change(search, node->first) &&
                token_find(node->first, node->end, "(")) ||
               (node->kind == SYNTAX_UNREAD && line_may_bind(node->first, search->name))) {
        add(search, node, false);
    }
    if (node->kind != SYNTAX_BLOCK && node->kind != SYNTAX_IF && node->kind != SYNTAX_UNREAD)
        return;
    for (size_t i = node->kind == SYNTAX_IF ? 1 + is_main_guard(node) : 0; i < node->count; i++)
        visit(search, node->children[i]);
}

struct binders binders_of(const struct syntax *block, const char *name)
{
    struct name_search search = {.name = name};
    for (size_t i = 0; i < block->count; i++) {
        search.outermost = block->children[i];
        visit(&search, search.outermost);
    }
    return search.found;
}
