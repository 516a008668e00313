/* exp(a) turns an absolute error in a into a relative one, so in fp16 the rounding of a = 5*x alone costs up to 8 ULP.
 * fma gives that rounding error exactly, and to first order exp(a + e) is exp(a) + exp(a)*e. */
#include "fix/algebra/schedule.h"

#include <math.h>

/* NO_NODE stands for an error of zero. */
static node_id plus_product(struct steps *steps, node_id sum, node_id a, node_id error)
{
    if (error == NO_NODE)
        return sum;
    return sum == NO_NODE ? expr_op2(steps->graph, OP_MUL, a, error) : expr_op3(steps->graph, OP_FMA, a, error, sum);
}

static node_id plus(struct steps *steps, enum op op, node_id sum, node_id error)
{
    return error == NO_NODE ? sum : expr_op2(steps->graph, op, sum, error);
}

static bool is_power_of_two(const struct steps *steps, node_id id)
{
    int exponent;
    return steps->graph->nodes[id].op == OP_NUMBER && fabs(frexp(steps_value(steps, id), &exponent)) == 0.5;
}

/* The exact value less the step's. Only arithmetic is followed. */
static node_id error_of(struct steps *steps, node_id id)
{
    struct expr *const graph = steps->graph;
    const struct node node = graph->nodes[id];
    const node_id a = node.operand[0], b = node.operand[1];
    if (node.op == OP_NUMBER) {
        const double rest = steps->rounded_off[node.detail];
        return format_round(&steps->constants, rest) == 0 ? NO_NODE : steps_number(steps, rest);
    }
    if (node.op != OP_NEG && node.op != OP_MUL && node.op != OP_DIV && node.op != OP_ADD && node.op != OP_SUB)
        return NO_NODE;
    const node_id of_a = error_of(steps, a);
    if (node.op == OP_NEG)
        return of_a == NO_NODE ? NO_NODE : expr_op1(graph, OP_NEG, of_a);
    const node_id of_b = error_of(steps, b);
    if (node.op == OP_DIV && is_power_of_two(steps, b))
        return of_a == NO_NODE ? NO_NODE : expr_op2(graph, OP_DIV, of_a, b);
    if (node.op == OP_DIV) {
        const node_id negated = expr_op1(graph, OP_NEG, id), rest = expr_op3(graph, OP_FMA, negated, b, a);
        return expr_op2(graph, OP_DIV, plus_product(steps, plus(steps, OP_ADD, rest, of_a), negated, of_b), b);
    }
    if (node.op == OP_MUL) {
        const bool is_exact = is_power_of_two(steps, a) || is_power_of_two(steps, b);
        const node_id own = is_exact ? NO_NODE : expr_op3(graph, OP_FMA, a, b, expr_op1(graph, OP_NEG, id));
        return plus_product(steps, plus_product(steps, own, a, of_b), b, of_a);
    }
    /* Exact if a is the larger, and otherwise no worse than no correction. */
    const node_id own = expr_op2(graph, node.op, expr_op2(graph, OP_SUB, a, id), b);
    return plus(steps, node.op, plus(steps, OP_ADD, own, of_a), of_b);
}

node_id steps_compensated(struct steps *steps, enum op op, node_id argument)
{
    struct expr *const graph = steps->graph;
    const node_id plain = expr_op1(graph, op, argument);
    node_id relative = error_of(steps, argument);
    if (relative != NO_NODE && op == OP_ERFC) { /* its tail falls as exp(-a*a) does */
        const node_id tail = expr_op2(graph, OP_MAX, argument, steps_number(steps, 0));
        relative = expr_op2(graph, OP_MUL, expr_op2(graph, OP_MUL, steps_number(steps, -2), tail), relative);
    }
    return plus_product(steps, plain, plain, relative);
}
