/* A formula over the real numbers: without types, calls, approximations and infinities, and with the operations that
 * differ from others only at NaN or in a direction of rounding written in terms of those others. */
#ifndef ACTPREC_NUMERICS_EXPR_REAL_H
#define ACTPREC_NUMERICS_EXPR_REAL_H

#include "numerics/expr/expr.h"

/* Copies any node that it has no rule for. An infinity has no value, except in a comparison or as a bound. */
rewriter expr_real_node;
/* Whether it replaces every node with this operation. */
bool expr_real_has_rule(enum op op);

#endif
