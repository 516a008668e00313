/* The gradient as a framework computes it. Nothing is simplified: a zero that flows back through an unused branch
 * still meets that branch's infinities. */
#include "numerics/expr/derive.h"

#include "base/memory.h"

#include <stdlib.h>

/* What each operand receives, when the result y receives g. A call has a rule of its own. */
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
    [OP_SIN] = {"g*cos(a)"},
    [OP_COS] = {"g*-sin(a)"},
    [OP_ATAN] = {"g/(a*a+1)"},
    [OP_ERF] = {"2/sqrt(pi)*exp(-a^2)*g"},
    [OP_ERFC] = {"-2/sqrt(pi)*exp(-a^2)*g"},
    [OP_SIGMOID] = {"g*(1-y)*y"},
    [OP_RELU] = {"where(y<=0,0,g)"},
    [OP_ABS] = {"g*sign(a)"},
    [OP_FLOOR] = {"0"},
    [OP_CEIL] = {"0"},
    [OP_TRUNC] = {"0"},
    [OP_RINT] = {"0"},
    [OP_ROUND_AWAY] = {"0"},
    [OP_MIN] = {"where(a>b,0,where(a==b,g/2,g))", "where(a<b,0,where(a==b,g/2,g))"},
    [OP_MAX] = {"where(a<b,0,where(a==b,g/2,g))", "where(a>b,0,where(a==b,g/2,g))"},
    [OP_FMIN] = {"where(a==b,g/2,where((a<b)+(b!=b),g,0))", "where(a==b,g/2,where((a<b)+(b!=b),0,g))"},
    [OP_FMAX] = {"where(a==b,g/2,where((a>b)+(b!=b),g,0))", "where(a==b,g/2,where((a>b)+(b!=b),0,g))"},
    [OP_CLAMP] = {"where((a>=b)*(a<=c),g,0)", "where((a<b)*(b<c),g,0)", "where((a>c)+(c<b),g,0)"},
    [OP_COPYSIGN] = {"g*where(a==0,0,y/a)", "0"},
    [OP_LDEXP] = {"g*exp2(b)", "g*y*log(2)"},
    [OP_FMA] = {"g*b", "g*a", "g"},
    [OP_WHERE] = {NULL, "where(a,g,0)", "where(a,0,g)"},
    [OP_CAST] = {"g"},
    [OP_STORE] = {"g"},
    [OP_CONVERT] = {"g"},
    [OP_CONVERT_TO_INPUT] = {"g"},
    [OP_GRADIENT_IF] = {"where(b,g,0)"},
    [OP_CONVERT_LIKE] = {"g"},
    [OP_WIDEN] = {"g"},
    [OP_BACKWARD] = {"g"},
    [OP_DEFINED_AS] = {"g"},
    [OP_OWN_GRADIENT] = {"g"},
    [OP_CORRECT] = {NULL, NULL, "g"},
    [OP_APPROX] = {"g"},
};

/* No gradient in the catalogue nests `where` deeper. A parameter may, without limit. */
enum { DEEPEST_BRANCH = 2 };

struct backward_pass {
    struct expr *expr;
    node_id *gradient;
    node_id *saved; /* for each node, what its rule reads as y: itself, or the approximation that replaces it */
    bool typed;
};

bool autograd_has_rule(enum op op)
{
    return op == OP_CALL || rules[op][0] || rules[op][1] || rules[op][2];
}

/* g times a function's derivative. As in the frameworks' kernels, a flat branch gives 0 whatever g is. */
static node_id times_slope(struct expr *expr, node_id g, node_id slope, int depth)
{
    const struct node node = expr->nodes[slope];
    if (node.op == OP_NUMBER && mpq_sgn(expr->numbers[node.detail].value) == 0)
        return slope;
    if (node.op != OP_WHERE || depth == DEEPEST_BRANCH)
        return expr_op2(expr, OP_MUL, g, slope);
    const node_id then = times_slope(expr, g, node.operand[1], depth + 1);
    return expr_op3(expr, OP_WHERE, node.operand[0], then, times_slope(expr, g, node.operand[2], depth + 1));
}

static node_id through_call(struct expr *expr, const struct node *call, node_id g)
{
    const struct annotation annotation = expr->annotations[call->detail];
    const node_id product = times_slope(expr, expr_op1(expr, OP_WIDEN, g), call->operand[2], 0);
    return expr_annotated(expr, OP_BACKWARD, &annotation, product, call->operand[1], g);
}

static node_id contribution(const struct backward_pass *pass, node_id id, int operand)
{
    struct expr *const expr = pass->expr;
    const struct node node = expr->nodes[id];
    const node_id g = pass->gradient[id];
    if (node.op == OP_CALL)
        return operand == 1 ? through_call(expr, &node, g) : NO_NODE;
    if (node.op == OP_OWN_GRADIENT && operand == 1)
        return expr_own_gradient_for(expr, id, g);
    if (node.op == OP_GRADIENT_IF && expr->nodes[node.operand[1]].op == OP_NUMBER) /* detach() and clone() */
        return mpq_sgn(expr->numbers[expr->nodes[node.operand[1]].detail].value) ? g : NO_NODE;
    if (node.op == OP_POW && !expr->nodes[node.operand[1]].depends) {
        const node_id exponent = expr_lowered_exponent(expr, node.operand[1]);
        if (exponent == NO_NODE)
            return expr_fraction(expr, 0, 1);
        return expr_op2(expr, OP_MUL, g, expr_rule(expr, "b*a^g", id, id, exponent));
    }
    if (node.op == OP_DIV && node.detail == RECIPROCAL)
        return expr_rule(expr, "-g*(y*y)", id, pass->saved[id], g);
    return rules[node.op][operand] ? expr_rule(expr, rules[node.op][operand], id, pass->saved[id], g) : NO_NODE;
}

node_id expr_kernel_backward(struct expr *expr, node_id forward, node_id saved, node_id g)
{
    const struct node node = expr->nodes[forward];
    if (node.op == OP_CALL)
        return through_call(expr, &node, g);
    return expr_rule(expr, rules[node.op][0], forward, saved, g);
}

static void accumulate(struct expr *expr, node_id *total, node_id more)
{
    if (more != NO_NODE)
        *total = *total == NO_NODE ? more : expr_op2(expr, OP_ADD, *total, more);
}

static void receive(const struct backward_pass *pass, node_id id, node_id more)
{
    if (pass->typed && more != NO_NODE)
        more = expr_op2(pass->expr, OP_CONVERT_LIKE, more, id);
    accumulate(pass->expr, &pass->gradient[id], more);
}

static struct backward_pass begin_pass(struct expr *expr, node_id root)
{
    const size_t count = (size_t)root + 1;
    const struct backward_pass pass = {expr, allocate(count, sizeof(node_id)), allocate(count, sizeof(node_id)),
                                       expr->nodes[root].depends & DEPENDS_ON_TYPE};
    for (node_id id = 0; id <= root; id++) {
        const struct node *const node = &expr->nodes[id];
        pass.gradient[id] = NO_NODE;
        pass.saved[id] = id;
        if (node->op == OP_APPROX && expr->annotations[node->detail].intrinsic)
            pass.saved[node->operand[0]] = id;
    }
    return pass;
}

node_id expr_autograd_from(struct expr *expr, node_id root, enum input input, node_id incoming)
{
    const struct backward_pass pass = begin_pass(expr, root);
    receive(&pass, root, incoming);
    node_id total = NO_NODE;
    for (node_id id = root; id >= 0; id--) {
        const struct node node = expr->nodes[id];
        if (node.op == OP_INPUT && node.detail == (int32_t)input)
            accumulate(expr, &total, pass.gradient[id]);
        for (int i = MAX_OPERANDS - 1; i >= 0 && pass.gradient[id] != NO_NODE; i--)
            if (node.operand[i] != NO_NODE && node_reads(&expr->nodes[node.operand[i]], input))
                receive(&pass, node.operand[i], contribution(&pass, id, i));
    }
    free(pass.gradient);
    free(pass.saved);
    return total == NO_NODE ? expr_fraction(expr, 0, 1) : total;
}

node_id expr_autograd(struct expr *expr, node_id root, enum input input)
{
    return expr_autograd_from(expr, root, input, expr_op0(expr, OP_SEED));
}
