#include "numerics/syntax/excerpt.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "numerics/syntax/bindings.h"
#include "numerics/syntax/call_form.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

struct excerpt {
    const struct tree *tree;
    struct words names; /* those wanted so far */
    bool *kept;         /* for each token, whether a statement that is kept starts there */
    size_t token_count; /* in those statements */
};

static size_t path_length(const char *file_and_name)
{
    const char *const ending = strcasestr(file_and_name, ".py:");
    return ending ? (size_t)(ending - file_and_name) + strlen(".py") : strlen(file_and_name);
}

bool source_is_python(const char *file_and_name)
{
    const size_t length = path_length(file_and_name), ending = strlen(".py");
    return length >= ending && name_after(file_and_name + length - ending, ".py");
}

/* Python takes a carriage return alone for a line's end too. */
static char *with_line_feeds(char *source)
{
    for (char *c = source; (c = strchr(c, '\r')); c++)
        if (c[1] != '\n')
            *c = '\n';
    return source;
}

static char *read_source(const char *path, struct error *error)
{
    FILE *const file = fopen(path, "rb");
    if (!file) {
        error_set(error, STATUS_BAD_INPUT, "cannot read '%.200s': %s", path, strerror(errno));
        return NULL;
    }
    char *const source = allocate(PYTHON_FILE_MAX_BYTES + 2, 1);
    const size_t size = fread(source, 1, PYTHON_FILE_MAX_BYTES + 1, file);
    const int fault = ferror(file) ? errno : 0;
    fclose(file);
    if (fault)
        error_set(error, STATUS_BAD_INPUT, "cannot read '%.200s': %s", path, strerror(fault));
    else if (size > PYTHON_FILE_MAX_BYTES)
        error_set(error, STATUS_BAD_INPUT, "'%.200s' is over the limit of 1 MiB; move the function to a smaller file",
                  path);
    else if (strlen(source) != size)
        error_set(error, STATUS_BAD_INPUT, "'%.200s' holds a NUL byte; save it as UTF-8 text", path);
    else
        return with_line_feeds(source);
    free(source);
    return NULL;
}

static void want(struct excerpt *excerpt, const char *name)
{
    for (size_t i = 0; i < excerpt->names.count; i++)
        if (strcmp(excerpt->names.items[i], name) == 0)
            return;
    words_add(&excerpt->names, name);
}

static bool is_parameter(const struct syntax *statement, const struct token *name)
{
    if (statement->kind != SYNTAX_FUNCTION || name < last_child(statement)->token)
        return false;
    for (size_t i = 0; i + 1 < statement->count; i++)
        if (token_is(statement->children[i]->token, name->text))
            return true;
    return false;
}

static void keep(struct excerpt *excerpt, const struct syntax *statement)
{
    bool *const kept = &excerpt->kept[statement->first - excerpt->tree->tokens.items];
    if (*kept)
        return;
    *kept = true;
    excerpt->token_count += (size_t)(statement->end - statement->first);
    if (token_among(statement->first, "import from") || excerpt->token_count > FORMULA_MAX_BYTES)
        return;
    for (const struct token *token = statement->first; token < statement->end; token++)
        if (token->kind == TOKEN_NAME && (token == statement->first || !token_is(token - 1, ".")) &&
            !token_is(token + 1, "=") && !is_parameter(statement, token))
            want(excerpt, token->text);
}

/* A docstring that is not all of its block. */
static bool is_needless(const struct token *token)
{
    return token->kind == TOKEN_STRING && token[-1].kind == TOKEN_NEWLINE && token[1].kind == TOKEN_NEWLINE &&
           token[2].kind != TOKEN_END && token[2].indent == token->indent;
}

/* Without comments, docstrings or empty lines, since the text goes into reports and commands. */
static void write_statement(const char *source, const struct syntax *statement, struct text *out)
{
    for (const struct token *token = statement->first; token < statement->end; token++) {
        const bool first = token == statement->first;
        if (!first && is_needless(token)) {
            token++;
        } else if (token->kind != TOKEN_NEWLINE) {
            if (first || token[-1].kind == TOKEN_NEWLINE)
                text_printf(out, "%s%*s", out->length ? "\n" : "", (int)token->indent, "");
            else if (token->offset > token[-1].offset + token[-1].length)
                text_add(out, " ");
            text_add_bytes(out, source + token->offset, token->length);
        }
    }
}

static bool fail_undefined(const struct tree *tree, const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < tree->root->count; i++) {
        const struct syntax *const statement = tree->root->children[i];
        if (statement->kind == SYNTAX_FUNCTION || statement->kind == SYNTAX_CLASS)
            suggestion_consider(&suggestion, statement->token->text);
    }
    return fail_unknown(error, "name", &suggestion, "Name a function or class at the top level, or CLASS.METHOD.");
}

/* `name` may go on after the first name that is wanted, with ".METHOD" or a call's arguments. */
static bool write_excerpt(struct excerpt *excerpt, const char *name, struct text *out, struct error *error)
{
    const struct syntax *const root = excerpt->tree->root, *last = NULL;
    for (size_t i = 0; i < excerpt->names.count; i++) {
        const struct binders binders = binders_of(root, excerpt->names.items[i]);
        for (size_t k = 0; k < binders.count; k++)
            keep(excerpt, binders.items[k].outermost);
        free(binders.items);
        if (i == 0 && binders.count == 0)
            return fail_undefined(excerpt->tree, excerpt->names.items[0], error);
    }
    size_t definitions = 0;
    for (size_t i = 0; i < root->count; i++) {
        if (excerpt->kept[root->children[i]->first - excerpt->tree->tokens.items]) {
            last = root->children[i];
            definitions += last->kind == SYNTAX_FUNCTION || last->kind == SYNTAX_CLASS;
            write_statement(excerpt->tree->source, last, out);
        }
    }
    if (definitions != 1 || !token_is(last->token, name))
        text_printf(out, "\n%s", name);
    return out->length <= FORMULA_MAX_BYTES ||
           fail_input(error, "'%.200s' and what it uses come to more than 64 KiB; paste only the activation", name);
}

static char *cut_out(const struct tree *tree, const char *name, struct error *error)
{
    struct excerpt excerpt = {.tree = tree, .kept = allocate(tree->tokens.count, sizeof *excerpt.kept)};
    struct tokens path = tokens_split(name, LEXIS_PYTHON);
    want(&excerpt, path.items->text);
    for (const struct token *token = path.items; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME && !token_among(token, CALL_FORM_WORDS) && !token_is(token + 1, "="))
            want(&excerpt, token->text);
    want(&excerpt, "*");
    struct text out = {0};
    char *const text = write_excerpt(&excerpt, name, &out, error) ? text_take(&out) : NULL;
    text_free(&out);
    tokens_free(&path);
    words_free(&excerpt.names);
    free(excerpt.kept);
    return text;
}

char *python_excerpt_of(const char *source, const char *name, struct error *error)
{
    struct tree tree;
    char *const text = tree_parse_python(source, &tree, error) ? cut_out(&tree, name, error) : NULL;
    tree_free(&tree);
    return text;
}

char *python_excerpt(const char *file_and_name, struct error *error)
{
    const size_t length = path_length(file_and_name);
    if (!file_and_name[length] || !file_and_name[length + 1]) {
        error_set(error, STATUS_BAD_INPUT, "'%.200s' names no function; give FILE:NAME", file_and_name);
        return NULL;
    }
    char *const path = copy_bytes(file_and_name, length), *const source = read_source(path, error);
    char *const name = copy_string(file_and_name + length + 1), *const method = strrchr(name, '.');
    if (method && strcmp(method, ".backward") == 0) /* it needs what `forward` saves, so the class stands for it */
        *method = '\0';
    char *const text = source ? python_excerpt_of(source, name, error) : NULL;
    free(name);
    if (source && !text)
        error_prefix(error, "%.200s", path);
    free(source);
    free(path);
    return text;
}
