#include "analysis/sweep/reversals.h"

#include <math.h>

void reversal_finder_free(struct reversal_finder *finder)
{
    expr_free(finder->rise.expr);
    evaluator_free(&finder->evaluator);
}

static node_id at_u(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    return from->nodes[id].op == OP_INPUT ? expr_input(to, INPUT_U) : expr_copy_node(to, from, id, operand);
}

static struct formula rise_of(const struct formula *formula)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id low = expr_rewrite(expr, formula->expr, formula->root, expr_copy_node);
    const node_id high = expr_rewrite(expr, formula->expr, formula->root, at_u);
    const struct formula rise = exact_formula(expr, expr_op2(expr, OP_SUB, high, low));
    expr_free(expr);
    return rise;
}

/* A number with the sign of r's change; NaN if even the reference cannot tell the two apart. A zero r is exact. */
static double rise_between(struct reversal_finder *finder, const struct evaluation *low, const struct evaluation *high)
{
    const double rise = high->r - low->r;
    if ((low->r == 0 && high->r == 0) || fabs(rise) > least_certain_rise(low->r))
        return rise;
    if (!finder->rise.expr)
        finder->rise = rise_of(finder->reference);
    const double input[INPUT_COUNT] = {low->x, high->x};
    return reference_at(&finder->evaluator, &finder->rise, input, finder->format).value;
}

void reversals_try(struct reversals *reversals, struct reversal_finder *finder, const struct evaluation *low,
                   const struct evaluation *high)
{
    if (!may_reverse(low, high) || low->x == high->x || !can_measure(finder->format, low->y, low->r) ||
        !can_measure(finder->format, high->y, high->r))
        return;
    const double rise = rise_between(finder, low, high);
    if (high->y > low->y ? rise < 0 : rise > 0)
        reversals_merge(reversals, &(struct reversals){.count = 1, .first = {low->x, high->x}});
}
