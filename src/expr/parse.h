/* Reads a formula, as typed or as pasted from Python, C or CUDA. */
#ifndef ACTPREC_EXPR_PARSE_H
#define ACTPREC_EXPR_PARSE_H

#include "expr/expr.h"

enum { FORMULA_MAX_BYTES = 64 * 1024, FORMULA_MAX_DEPTH = 200 };

struct binding {
    const char *name;
    node_id node;
};

/* Adds the formula to `expr`. `names` are the inputs and parameters it may use. NO_NODE on failure. */
node_id expr_parse(struct expr *expr, const char *source, const struct binding *names, size_t name_count,
                   struct error *error);

#endif
