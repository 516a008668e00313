/* The gradient as a framework computes it. Nothing is simplified: a zero that flows back through an unused branch
 * still meets that branch's infinities. */
#include "expr/derive.h"

#include "base/memory.h"

#include <stdlib.h>

/* What each operand receives, when the result y receives g. */
static const char *const rules[OP_COUNT][MAX_OPERANDS] = {
    [OP_ADD] = {"g", "g"},
    [OP_SUB] = {"g", "-g"},
    [OP_MUL] = {"g*b", "g*a"},
    [OP_DIV] = {"g/b", "-g*(a/b/b)"},
    [OP_POW] = {"where(b==0,0,g*(b*a^(b-1)))", "g*where((a==0)*(b>=0),0,y*log(a))"},
    [OP_NEG] = {"-g"},
    [OP_LT] = {"0", "0"},
    [OP_LE] = {"0", "0"},
    [OP_GT] = {"0", "0"},
    [OP_GE] = {"0", "0"},
    [OP_EQ] = {"0", "0"},
    [OP_NE] = {"0", "0"},
    [OP_EXP] = {"g*y"},
    [OP_EXP2] = {"g*y*log(2)"},
    [OP_EXPM1] = {"g*(y+1)"},
    [OP_LOG] = {"g/a"},
    [OP_LOG2] = {"g/(a*log(2))"},
    [OP_LOG1P] = {"g/(a+1)"},
    [OP_SQRT] = {"g/(2*y)"},
    [OP_RSQRT] = {"-0.5*g*y^3"},
    [OP_TANH] = {"g*(1-y*y)"},
    [OP_SINH] = {"g*cosh(a)"},
    [OP_COSH] = {"g*sinh(a)"},
    [OP_ERF] = {"2/sqrt(pi)*exp(-a^2)*g"},
    [OP_ERFC] = {"-2/sqrt(pi)*exp(-a^2)*g"},
    [OP_SIGMOID] = {"g*(1-y)*y"},
    [OP_RELU] = {"where(y<=0,0,g)"},
    [OP_ABS] = {"g*sign(a)"},
    [OP_FLOOR] = {"0"},
    [OP_RINT] = {"0"},
    [OP_MIN] = {"where(a>b,0,where(a==b,g/2,g))", "where(a<b,0,where(a==b,g/2,g))"},
    [OP_MAX] = {"where(a<b,0,where(a==b,g/2,g))", "where(a>b,0,where(a==b,g/2,g))"},
    [OP_CLAMP] = {"where((a>=b)*(a<=c),g,0)", "where((a<b)*(b<c),g,0)", "where((a>c)+(c<b),g,0)"},
    [OP_FMA] = {"g*b", "g*a", "g"},
    [OP_WHERE] = {NULL, "where(a,g,0)", "where(a,0,g)"},
    [OP_CAST] = {"g"},
    [OP_STORE] = {"g"},
};

static node_id contribution(struct expr *expr, node_id id, int operand, node_id g)
{
    const struct node node = expr->nodes[id];
    if (node.op == OP_POW && !expr->nodes[node.operand[1]].depends) {
        const node_id exponent = expr_lowered_exponent(expr, node.operand[1]);
        if (exponent == NO_NODE)
            return expr_fraction(expr, 0, 1);
        return expr_op2(expr, OP_MUL, g, expr_rule(expr, "b*a^g", id, exponent));
    }
    return rules[node.op][operand] ? expr_rule(expr, rules[node.op][operand], id, g) : NO_NODE;
}

static void accumulate(struct expr *expr, node_id *total, node_id more)
{
    if (more != NO_NODE)
        *total = *total == NO_NODE ? more : expr_op2(expr, OP_ADD, *total, more);
}

node_id expr_autograd(struct expr *expr, node_id root, enum input input)
{
    node_id *const gradient = allocate((size_t)root + 1, sizeof *gradient);
    for (node_id id = 0; id < root; id++)
        gradient[id] = NO_NODE;
    gradient[root] = expr_op0(expr, OP_SEED);
    node_id total = NO_NODE;
    for (node_id id = root; id >= 0; id--) {
        const struct node node = expr->nodes[id];
        if (node.op == OP_INPUT && node.detail == (int32_t)input)
            accumulate(expr, &total, gradient[id]);
        for (int i = MAX_OPERANDS - 1; i >= 0 && gradient[id] != NO_NODE; i--)
            if (node.operand[i] != NO_NODE && expr->nodes[node.operand[i]].depends >> input & 1)
                accumulate(expr, &gradient[node.operand[i]], contribution(expr, id, i, gradient[id]));
    }
    free(gradient);
    return total == NO_NODE ? expr_fraction(expr, 0, 1) : total;
}
