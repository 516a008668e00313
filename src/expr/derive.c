/* Exact derivatives, in forward mode. NO_NODE stands for a derivative that is identically zero. */
#include "expr/derive.h"

#include "base/memory.h"
#include "expr/parse.h"

#include <assert.h>
#include <stdlib.h>

/* The derivative of y = f(a), where that of a is g. Quotients stay quotients, whose enclosures find the limits. */
static const char *const slopes[OP_COUNT] = {
    [OP_EXP] = "g*y",
    [OP_EXP2] = "g*(y*log(2))",
    [OP_EXPM1] = "g*exp(a)",
    [OP_LOG] = "g/a",
    [OP_LOG2] = "g/a/log(2)",
    [OP_LOG1P] = "g/(1+a)",
    [OP_SQRT] = "g/(2*y)",
    [OP_RSQRT] = "-g/(2*a)*y",
    [OP_TANH] = "g*(1-y*y)",
    [OP_SINH] = "g*cosh(a)",
    [OP_COSH] = "g*sinh(a)",
    [OP_ERF] = "g*(2/sqrt(pi)*exp(-(a*a)))",
    [OP_ERFC] = "g*(-2/sqrt(pi)*exp(-(a*a)))",
    [OP_SIGMOID] = "g*(y*(1-y))",
    [OP_RELU] = "g*(a>0)",
    [OP_ABS] = "g*sign(a)",
};

node_id expr_rule(struct expr *expr, const char *rule, node_id id, node_id g)
{
    const struct node node = expr->nodes[id];
    const struct binding names[] = {
        {"a", node.operand[0]}, {"b", node.operand[1]}, {"c", node.operand[2]}, {"y", id}, {"g", g}};
    struct error error;
    const node_id result = expr_parse(expr, rule, names, COUNT_OF(names), &error);
    assert(result != NO_NODE);
    return result;
}

node_id expr_lowered_exponent(struct expr *expr, node_id n)
{
    mpq_t value;
    mpq_init(value);
    const bool literal = expr_literal(expr, n, value);
    node_id result = NO_NODE;
    if (literal && mpz_cmp_ui(mpq_denref(value), 1) == 0 && mpz_fits_sint_p(mpq_numref(value))) {
        if (mpq_sgn(value) != 0)
            result = expr_fraction(expr, mpz_get_si(mpq_numref(value)) - 1, 1);
    } else {
        result = expr_op2(expr, OP_SUB, n, expr_fraction(expr, 1, 1));
    }
    mpq_clear(value);
    return result;
}

static node_id or_zero(struct expr *expr, node_id d)
{
    return d == NO_NODE ? expr_fraction(expr, 0, 1) : d;
}

static node_id sum(struct expr *expr, node_id a, node_id b)
{
    return a == NO_NODE ? b : b == NO_NODE ? a : expr_op2(expr, OP_ADD, a, b);
}

static node_id negated(struct expr *expr, node_id d)
{
    return d == NO_NODE ? NO_NODE : expr_op1(expr, OP_NEG, d);
}

static node_id times(struct expr *expr, node_id d, node_id factor)
{
    return d == NO_NODE ? NO_NODE : expr_op2(expr, OP_CHAIN, d, expr_op2(expr, OP_MUL, d, factor));
}

static node_id select_between(struct expr *expr, node_id condition, node_id then, node_id otherwise)
{
    if (then == NO_NODE && otherwise == NO_NODE)
        return NO_NODE;
    const node_id first = or_zero(expr, then);
    return expr_op3(expr, OP_WHERE, condition, first, or_zero(expr, otherwise));
}

/* The derivative of max(a, b) when `wins` is >, and of min(a, b) when it is <. */
static node_id of_extreme(struct expr *expr, enum op wins, const node_id operand[], const node_id d[], enum kinks kinks)
{
    node_id tie = NO_NODE;
    if (kinks == KINKS_AUTOGRAD || (d[0] != NO_NODE && d[1] != NO_NODE))
        tie = times(expr, sum(expr, d[0], d[1]), expr_fraction(expr, 1, 2));
    const node_id rest = select_between(expr, expr_op2(expr, wins, operand[1], operand[0]), d[1], tie);
    return select_between(expr, expr_op2(expr, wins, operand[0], operand[1]), d[0], rest);
}

static node_id of_clamp(struct expr *expr, const node_id operand[], const node_id d[], enum kinks kinks)
{
    const enum op outside = kinks == KINKS_FLAT ? OP_LE : OP_LT;
    const node_id raised = expr_op2(expr, OP_MAX, operand[0], operand[1]);
    const node_id inner = select_between(expr, expr_op2(expr, outside, operand[0], operand[1]), d[1], d[0]);
    return select_between(expr, expr_op2(expr, outside, operand[2], raised), d[2], inner);
}

static node_id of_power(struct expr *expr, node_id id, const node_id operand[], const node_id d[])
{
    const node_id exponent = d[0] == NO_NODE ? NO_NODE : expr_lowered_exponent(expr, operand[1]);
    const node_id by_base = exponent == NO_NODE ? NO_NODE : times(expr, d[0], expr_rule(expr, "b*a^g", id, exponent));
    if (d[1] == NO_NODE)
        return by_base;
    const node_id by_exponent = times(expr, d[1], expr_rule(expr, "y*log(a)", id, NO_NODE));
    return sum(expr, by_base, expr_op2(expr, OP_CHAIN, operand[0], by_exponent));
}

static node_id of_product(struct expr *expr, const node_id operand[], const node_id d[])
{
    const node_id left = times(expr, d[0], operand[1]);
    return sum(expr, left, times(expr, d[1], operand[0]));
}

static node_id of_node(struct expr *expr, node_id id, const node_id d[], enum kinks kinks)
{
    const struct node node = expr->nodes[id];
    switch (node.op) {
    case OP_INPUT:
        return expr_fraction(expr, 1, 1);
    case OP_ADD:
        return sum(expr, d[0], d[1]);
    case OP_SUB:
        return sum(expr, d[0], negated(expr, d[1]));
    case OP_NEG:
        return negated(expr, d[0]);
    case OP_MUL:
        return of_product(expr, node.operand, d);
    case OP_CHAIN:
        return d[1] == NO_NODE ? NO_NODE : expr_op2(expr, OP_CHAIN, node.operand[0], d[1]);
    case OP_FMA:
        return sum(expr, of_product(expr, node.operand, d), d[2]);
    case OP_DIV: {
        const node_id numerator = sum(expr, d[0], negated(expr, times(expr, d[1], id)));
        return numerator == NO_NODE ? NO_NODE : expr_op2(expr, OP_DIV, numerator, node.operand[1]);
    }
    case OP_POW:
        return of_power(expr, id, node.operand, d);
    case OP_MIN:
    case OP_MAX:
        return of_extreme(expr, node.op == OP_MAX ? OP_GT : OP_LT, node.operand, d, kinks);
    case OP_CLAMP:
        return of_clamp(expr, node.operand, d, kinks);
    case OP_WHERE:
        return select_between(expr, node.operand[0], d[1], d[2]);
    case OP_CAST:
    case OP_STORE:
        return d[0];
    case OP_GUARD:
        return expr_op2(expr, OP_GUARD, node.operand[0], or_zero(expr, d[1]));
    default:
        if (!slopes[node.op] || d[0] == NO_NODE)
            return NO_NODE;
        return expr_op2(expr, OP_CHAIN, d[0], expr_rule(expr, slopes[node.op], id, d[0]));
    }
}

node_id expr_derivative(struct expr *expr, node_id root, enum input input, enum kinks kinks)
{
    uint32_t *const uses = expr_uses(expr, root);
    node_id *const derivative = allocate((size_t)root + 1, sizeof *derivative);
    for (node_id id = 0; id <= root; id++) {
        const struct node node = expr->nodes[id];
        node_id d[MAX_OPERANDS];
        for (int i = 0; i < MAX_OPERANDS; i++)
            d[i] = node.operand[i] == NO_NODE ? NO_NODE : derivative[node.operand[i]];
        derivative[id] = uses[id] && node.depends >> input & 1 ? of_node(expr, id, d, kinks) : NO_NODE;
    }
    const node_id result = or_zero(expr, derivative[root]);
    free(derivative);
    free(uses);
    return result;
}
