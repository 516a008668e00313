/* Derivatives: the exact one, and the one that a framework's autograd computes. Both add nodes to the formula. */
#ifndef ACTPREC_NUMERICS_EXPR_DERIVE_H
#define ACTPREC_NUMERICS_EXPR_DERIVE_H

#include "numerics/expr/expr.h"

enum kinks {
    KINKS_FLAT,     /* the constant branch wins a tie, as in the catalogue's gradient formulas */
    KINKS_AUTOGRAD, /* a tie in min or max is shared, and clamp's edges are inside */
};

node_id expr_derivative(struct expr *expr, node_id root, enum input input, enum kinks kinks);
/* Reverse mode by PyTorch's rules, operation for operation, with an incoming gradient of 1. Each gradient has the
 * type of its value. */
node_id expr_autograd(struct expr *expr, node_id root, enum input input);
/* The same, where `incoming` is the node of the incoming gradient. */
node_id expr_autograd_from(struct expr *expr, node_id root, enum input input, node_id incoming);

/* The exponent n - 1 in the derivative of a^n; NO_NODE if n is the number 0. */
node_id expr_lowered_exponent(struct expr *expr, node_id n);
/* Adds a formula that the program itself spells, in the operands a, b and c, the result y and the gradient g. */
node_id expr_rule(struct expr *expr, const char *rule, node_id id, node_id y, node_id g);

bool derivative_has_rule(enum op op);
/* False for a leaf and a symbolic operation, which need none. */
bool autograd_has_rule(enum op op);
/* What one call of an activation, or one operation of one operand, passes back when it receives g. Such an operation's
 * rule reads `saved` as its result. */
node_id expr_kernel_backward(struct expr *expr, node_id forward, node_id saved, node_id g);

#endif
