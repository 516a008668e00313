/* The tokens of a formula. */
#ifndef ACTPREC_EXPR_LEXER_H
#define ACTPREC_EXPR_LEXER_H

#include "base/error.h"

#include <gmp.h>
#include <stddef.h>

enum { CONSTANT_EXPONENT_LIMIT = 100000 };

enum token_kind { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    size_t offset, length;
    bool starts_line;
    char text[64]; /* cut short if need be; a number's is without C's suffix */
};

/* The token at or after `offset`, past white space and comments. */
struct token token_at(const char *source, size_t offset);
/* Reads a number exactly; false if it is so far outside the limit on constants that it should not be built. */
bool token_value(const char *source, const struct token *token, mpq_ptr value);

/* Sets the message, with the formula's line and a caret under `offset`, and returns false. */
bool fail_at(struct error *error, const char *source, size_t offset, const char *pattern, ...) PRINTF_LIKE(4, 5);
bool fail_absurd_constant(struct error *error, const char *source, size_t offset);

#endif
