/* Rewrites a formula in the smaller set of operations that the exact layer knows. */
#ifndef ACTPREC_NUMERICS_EXACT_LOWER_H
#define ACTPREC_NUMERICS_EXACT_LOWER_H

#include "numerics/expr/expr.h"

/* A lowered copy, with equal nodes shared. */
struct formula exact_formula(const struct expr *expr, node_id root);
/* The same for one node. */
rewriter exact_node;
/* Whether the operation never occurs in a lowered formula. */
bool exact_lowers(enum op op);

#endif
