/* Tells the dialect of a text, and parses it. */
#include "numerics/syntax/parser.h"

#include "base/memory.h"
#include "numerics/syntax/libraries.h"

#include <stdlib.h>

/* Python must be known before the text is split, since `//` starts no comment there. The mixed tokens are good enough
 * for that: they hide what comments and docstrings say. */
static bool defines_python(const struct tokens *tokens)
{
    for (const struct token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (token[1].kind != TOKEN_NAME || token[1].starts_line)
            continue;
        if (token_is(token, "def") || (token_is(token, "lambda") && token_among(token + 2, ": , =")) ||
            (token_is(token, "class") && token->starts_line && token_among(token + 2, "( :")))
            return true;
    }
    return false;
}

static bool defines_c_function(const struct tokens *tokens)
{
    for (const struct token *token = tokens->items; token->kind != TOKEN_END; token++)
        if ((token == tokens->items || token_among(token - 1, "; } {")) && c_function_name(token))
            return true;
    return false;
}

static bool has_marks_of_c(const struct tokens *tokens)
{
    for (const struct token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (number_has_float_suffix(token) || token_among(token, ":: static_cast") ||
            (is_c_type(token) && token[1].kind == TOKEN_NAME && !token[1].starts_line))
            return true;
    return false;
}

static bool assigns_half(const struct tokens *tokens)
{
    for (const struct token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (token_is(token, "half") && token_is(token + 1, "="))
            return true;
    return false;
}

static bool ends_operand(const struct token *token)
{
    return token->kind == TOKEN_NUMBER || (token->kind == TOKEN_NAME && !is_reserved_word(token)) ||
           token_among(token, ") ]");
}

static bool could_be_expression(const struct tokens *rest, const struct tokens *code, const char *known)
{
    const struct token *token = rest->items;
    if (!ends_operand(token) && !token_among(token, "( - +"))
        return false;
    for (; token->kind != TOKEN_NEWLINE && token->kind != TOKEN_END && !token_is(token, ";"); token++) {
        const bool follows = token > rest->items, is_word = token->kind == TOKEN_NAME && !is_reserved_word(token);
        if (follows && (is_word || token->kind == TOKEN_NUMBER) && ends_operand(token - 1))
            return false;
        const bool of_library = token_among(token + 1, "( .") || (follows && token_is(token - 1, "."));
        if (is_word && !of_library && !token_among(token, known) &&
            !token_find(code->items, code->items + code->count, token->text))
            return false;
    }
    return true;
}

/* Outside a whole function, nothing says whether `x // 2` is Python or C. */
static bool check_slashes(const struct tree *tree, const char *known, struct error *error)
{
    for (const struct token *token = tree->tokens.items; token->kind != TOKEN_END; token++) {
        if (!token->slashes || !ends_operand(token))
            continue;
        const char *const start = tree->source + token->slashes + strlen("//");
        char *const line = copy_bytes(start, strcspn(start, "\n"));
        struct tokens rest = tokens_split(line, LEXIS_MIXED);
        const bool ambiguous = could_be_expression(&rest, &tree->tokens, known);
        tokens_free(&rest);
        free(line);
        if (ambiguous)
            return fail_at(error, tree->source, token->slashes,
                           "'//' could be floor division or a comment. Write floor(a/b), with one '/', or paste the "
                           "whole def; before a comment, put ';'");
    }
    return true;
}

static bool parse(struct tree *tree, struct error *error)
{
    struct parser parser = {
        .tree = tree, .token = tree->tokens.items, .half_is_variable = assigns_half(&tree->tokens), .error = error};
    tree->root = parse_program(&parser);
    return tree->root != NULL;
}

bool tree_parse_python(const char *source, struct tree *tree, struct error *error)
{
    *tree = (struct tree){.source = source, .tokens = tokens_split(source, LEXIS_PYTHON), .dialect = DIALECT_PYTHON};
    return parse(tree, error);
}

bool tree_parse(const char *source, const char *known, struct tree *tree, struct error *error)
{
    *tree = (struct tree){.source = source};
    if (strlen(source) > FORMULA_MAX_BYTES)
        return fail_input(error, "the formula '%.20s...' has %zu bytes; the limit is %d (64 KiB)", source,
                          strlen(source), FORMULA_MAX_BYTES);
    tree->tokens = tokens_split(source, LEXIS_MIXED);
    if (defines_python(&tree->tokens)) {
        tree_free(tree);
        return tree_parse_python(source, tree, error) && check_libraries(tree, error);
    }
    if (!check_libraries(tree, error) || !tokens_preprocess(&tree->tokens, source, error))
        return false;
    tree->dialect = defines_c_function(&tree->tokens) ? DIALECT_C : DIALECT_FORMULA;
    tree->looks_like_c = tree->dialect == DIALECT_C || has_marks_of_c(&tree->tokens);
    return (tree->dialect == DIALECT_C || check_slashes(tree, known, error)) && parse(tree, error);
}

void tree_free(struct tree *tree)
{
    for (size_t i = 0; i < tree->node_count; i++) {
        free(tree->nodes[i]->children);
        free(tree->nodes[i]->refusal);
        free(tree->nodes[i]);
    }
    free(tree->nodes);
    tokens_free(&tree->tokens);
    *tree = (struct tree){0};
}
