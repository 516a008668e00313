/* The type of each value in a formula. Code marks only its conversions; the rest follows from them, as in PyTorch, once
 * the arithmetic and the inputs' format are known. */
#ifndef ACTPREC_NUMERICS_EXPR_TYPES_H
#define ACTPREC_NUMERICS_EXPR_TYPES_H

#include "numerics/expr/expr.h"

/* a.to(x.dtype) */
node_id expr_convert_to_input(struct expr *expr, node_id a);
/* a.type_as(model) */
node_id expr_convert_like(struct expr *expr, node_id a, node_id model);

/* An operation takes the last of these that is found among its operands. A weak value is made of comparisons and
 * constants alone; like a constant, it widens nothing. */
enum typing {
    TYPING_CONSTANT,
    TYPING_WEAK_UNTYPED,
    TYPING_WEAK_TYPED,
    TYPING_UNTYPED,
    TYPING_TYPED,
};

struct type {
    enum typing typing;
    const struct format *working; /* what the node's operation rounds to */
    const struct format *stored;  /* what its result is kept in */
};

/* The formats that types point to, beside those of the formula's own conversions. */
struct type_context {
    struct format working, stored; /* of an untyped value */
    struct format input, fp32, fp64;
};

struct type_context type_context_for(const struct format *working, const struct format *stored,
                                     const struct format *input);
/* For each node up to `root`. The caller frees it. */
struct type *expr_types(const struct expr *expr, node_id root, const struct type_context *context);

struct formula_traits {
    size_t approximate_steps; /* equal ones count once */
    bool typed;
};

struct formula_traits formula_traits(const struct formula *formula);

#endif
