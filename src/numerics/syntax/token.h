/* The tokens of a formula, or of Python, C or CUDA. */
#ifndef ACTPREC_NUMERICS_SYNTAX_TOKEN_H
#define ACTPREC_NUMERICS_SYNTAX_TOKEN_H

#include "numerics/syntax/caret.h"

#include <gmp.h>
#include <string.h>

enum token_kind {
    TOKEN_END,
    TOKEN_NEWLINE,   /* only in Python: the end of a logical line */
    TOKEN_DIRECTIVE, /* the preprocessor's '#' */
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_STRING,
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    const char *text; /* a number's is without C's suffix; a string's has its quotes */
    size_t offset, length;
    size_t indent; /* of its line */
    bool starts_line;
    size_t slashes; /* where a `//` comment follows it on its line, or 0 */
};

/* The last one is TOKEN_END. */
struct tokens {
    struct token *items;
    size_t count;
    char *texts;
};

enum lexis {
    LEXIS_PYTHON, /* `//` is an operator, and lines end statements */
    LEXIS_MIXED,  /* the comments of both Python and C, and C's directives */
};

struct tokens tokens_split(const char *source, enum lexis lexis);
/* Expands each `#define NAME VALUE`, and refuses the directives that could change what the code means. */
bool tokens_preprocess(struct tokens *tokens, const char *source, struct error *error);
void tokens_free(struct tokens *tokens);

static inline bool token_is(const struct token *token, const char *text)
{
    return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

/* Whether the word is one of the space-separated `words`, letter case included. */
bool word_among(const char *word, const char *words);
bool token_among(const struct token *token, const char *words);
/* The first token from `first` up to `end` that is one of the words, or NULL. */
const struct token *token_find(const struct token *first, const struct token *end, const char *words);
/* The bracket that closes this one, or else the TOKEN_END. */
const struct token *token_closing(const struct token *opening);

bool number_is_integer(const struct token *number);
bool number_has_float_suffix(const struct token *number);
/* Reads a number exactly; false if it is so far outside the limit on constants that it should not be built. */
bool number_value(const struct token *number, mpq_ptr value);

#endif
