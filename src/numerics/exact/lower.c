#include "numerics/exact/lower.h"

#include "numerics/expr/real.h"

typedef node_id lowering(struct expr *to, const node_id operand[MAX_OPERANDS]);

static node_id relu(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    return expr_op2(to, OP_MAX, operand[0], expr_fraction(to, 0, 1));
}

static node_id absolute(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    return expr_op2(to, OP_MAX, operand[0], expr_op1(to, OP_NEG, operand[0]));
}

static node_id clamp(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    return expr_op2(to, OP_MIN, expr_op2(to, OP_MAX, operand[0], operand[1]), operand[2]);
}

static node_id multiply_add(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    return expr_op2(to, OP_ADD, expr_op2(to, OP_MUL, operand[0], operand[1]), operand[2]);
}

static node_id reciprocal_root(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    const node_id root = expr_op1(to, OP_SQRT, operand[0]);
    return expr_op2(to, OP_DIV, expr_fraction(to, 1, 1), root);
}

static node_id two_to_the(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    return expr_op2(to, OP_POW, expr_fraction(to, 2, 1), operand[0]);
}

static node_id one(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    (void)operand;
    return expr_fraction(to, 1, 1);
}

static node_id unchanged(struct expr *to, const node_id operand[MAX_OPERANDS])
{
    (void)to;
    return operand[0];
}

static lowering *const lowerings[OP_COUNT] = {
    [OP_RELU] = relu,        [OP_ABS] = absolute,          [OP_CLAMP] = clamp,
    [OP_FMA] = multiply_add, [OP_RSQRT] = reciprocal_root, [OP_EXP2] = two_to_the,
    [OP_SEED] = one,         [OP_STORE] = unchanged,
};

bool exact_lowers(enum op op)
{
    return lowerings[op] || expr_real_has_rule(op);
}

node_id exact_node(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    const enum op op = from->nodes[id].op;
    const bool has_infinite_bound = op == OP_CLAMP && from->nodes[id].depends & DEPENDS_ON_INFINITY;
    if (lowerings[op] && !has_infinite_bound)
        return lowerings[op](to, operand);
    /* The square is a second operand, so that the function and its derivative share one small exponential. */
    if (op == OP_ERF || op == OP_ERFC)
        return expr_op2(to, op, operand[0], expr_op2(to, OP_MUL, operand[0], operand[0]));
    const node_id real = expr_real_node(to, from, id, operand);
    return to->nodes[real].op == OP_CLAMP ? clamp(to, operand) : real;
}

struct formula exact_formula(const struct expr *expr, node_id root)
{
    struct expr *const lowered = expr_new(SHARE_REPEATS);
    return (struct formula){lowered, expr_rewrite(lowered, expr, root, exact_node)};
}
