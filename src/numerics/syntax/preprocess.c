/* The little of C's preprocessor that is read. A macro is replaced by its tokens, not by its value, as in C: after
 * `#define K 1+2`, `K*x` is 1+2*x. */
#include "numerics/syntax/token.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MAX_MACRO_DEPTH = 32, MAX_EXPANDED_TOKENS = 1 << 16 };

/* Its value is the tokens after its name. */
struct macro {
    const struct token *name, *end;
};

struct preprocessor {
    const char *source;
    struct macro *macros;
    size_t macro_count, expanded;
    struct token *output;
    size_t output_count;
    struct error *error;
};

static const struct macro *find_macro(const struct preprocessor *state, const struct token *token)
{
    for (size_t i = state->macro_count; token->kind == TOKEN_NAME && i-- > 0;)
        if (token_is(token, state->macros[i].name->text))
            return &state->macros[i];
    return NULL;
}

/* `use` is the token of the code itself that this one comes from. */
static bool expand(struct preprocessor *state, const struct token *token, const struct token *use, int depth)
{
    state->expanded += depth > 0;
    if (depth > MAX_MACRO_DEPTH || state->expanded > MAX_EXPANDED_TOKENS)
        return fail_at(state->error, state->source, use->offset,
                       "the macro '%.100s' names itself, or grows beyond %d tokens; write its value out", use->text,
                       MAX_EXPANDED_TOKENS);
    const struct macro *const macro = find_macro(state, token);
    if (!macro) {
        struct token copy = *token;
        copy.slashes = 0;
        APPEND(state->output, state->output_count, copy);
        return true;
    }
    for (const struct token *part = macro->name + 1; part < macro->end; part++)
        if (!expand(state, part, use, depth + 1))
            return false;
    return true;
}

static bool emit(struct preprocessor *state, const struct token *use)
{
    const size_t first = state->output_count;
    if (!expand(state, use, use, 0))
        return false;
    if (state->output_count > first) {
        state->output[first].starts_line = use->starts_line;
        state->output[first].indent = use->indent;
        state->output[state->output_count - 1].slashes = use->slashes;
    }
    return true;
}

static bool obey(struct preprocessor *state, const struct token *hash, const struct token *end)
{
    const struct token *const word = hash + 1, *const name = hash + 2;
    if (token_is(word, "include") || (token_is(word, "pragma") && token_is(name, "once")))
        return true;
    if (!token_is(word, "define"))
        return fail_at(state->error, state->source, hash->offset,
                       "the directive '#%.20s' is not read; keep only the lines that apply, or compile the file with "
                       "--source FILE:NAME",
                       word->text);
    if (name >= end || name->kind != TOKEN_NAME)
        return fail_at(state->error, state->source, hash->offset, "'#define' needs a name and a value");
    if (token_is(name + 1, "(") && name[1].offset == name->offset + name->length)
        return fail_at(state->error, state->source, name->offset,
                       "a macro with arguments is not read; make '%.100s' a function, or compile the file with "
                       "--source FILE:NAME",
                       name->text);
    APPEND(state->macros, state->macro_count, (struct macro){name, end});
    return true;
}

bool tokens_preprocess(struct tokens *tokens, const char *source, struct error *error)
{
    struct preprocessor state = {.source = source, .error = error};
    bool ok = true;
    for (const struct token *token = tokens->items; ok && token < tokens->items + tokens->count;) {
        const struct token *end = token + 1;
        while (token->kind == TOKEN_DIRECTIVE && end->kind != TOKEN_END && !end->starts_line)
            end++;
        ok = token->kind == TOKEN_DIRECTIVE ? obey(&state, token, end) : emit(&state, token);
        token = end;
    }
    free(state.macros);
    free(tokens->items);
    tokens->items = state.output;
    tokens->count = state.output_count;
    return ok;
}
