/* A formula, or one node of it, as text. */
#ifndef ACTPREC_EXPR_PRINT_H
#define ACTPREC_EXPR_PRINT_H

#include "base/text.h"
#include "expr/expr.h"

struct printer {
    const struct expr *expr;
    /* If given, one entry for each node: a text that stands for it as an operand, or NULL to spell it out. */
    char *const *names;
    /* If given, the function that spells each operation in another language, or NULL to keep the symbol. */
    const char *const *functions;
    int depth; /* operands deeper than this print as "..." */
    bool spaced;
};

void expr_print(const struct printer *printer, node_id id, struct text *out);

#endif
