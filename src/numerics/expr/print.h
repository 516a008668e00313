/* A node of a formula as text. */
#ifndef ACTPREC_NUMERICS_EXPR_PRINT_H
#define ACTPREC_NUMERICS_EXPR_PRINT_H

#include "base/text.h"
#include "numerics/expr/expr.h"

/* Operands more than `depth` below it print as "#N", where `labels` has a number N for the node. */
void expr_print(const struct expr *expr, node_id id, int depth, const int *labels, struct text *out);
/* The loosest that an operator's operand may bind without brackets. */
enum precedence operand_precedence(enum op op, int operand);

#endif
