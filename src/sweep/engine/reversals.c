#include "sweep/engine/reversals.h"

#include "numerics/exact/doubles.h"
#include "numerics/expr/derive.h"

#include <math.h>

/* A cell is the inputs that share their exponent and so many more bits. */
enum { CELL_BITS = 12, TREND_PRECISION = 256 };

void reversal_finder_free(struct reversal_finder *finder)
{
    expr_free(finder->rise.expr);
    expr_free(finder->slope.expr);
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

/* A cast is a step, although its derivative is taken to be 1. */
static struct formula slope_of(const struct formula *formula)
{
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        if (node->op == OP_CAST || (node->operand[0] != NO_NODE && !derivative_has_rule(node->op)))
            return (struct formula){NULL, NO_NODE};
    }
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id root = expr_rewrite(expr, formula->expr, formula->root, expr_copy_node);
    const struct formula slope = exact_formula(expr, expr_derivative(expr, root, INPUT_X, KINKS_AUTOGRAD));
    expr_free(expr);
    return slope;
}

/* The signs that a formula may have on a cell. If they are known at all, the formula has no jump there. */
static unsigned signs_on(struct evaluator *evaluator, const struct formula *formula, double cell)
{
    const double far = cell + copysign(power_of_two(exponent_of(cell) - CELL_BITS), cell);
    evaluator_reset(evaluator, TREND_PRECISION);
    const struct place place = {.ranging = INPUT_X,
                                .range = interval_between(&evaluator->arena, fmin(cell, far), fmax(cell, far))};
    const struct node_state *const state = evaluate(evaluator, formula, &place);
    return state->status == VALUE_KNOWN ? interval_signs(enclosure_range(&evaluator->domain, state->value)) : 0;
}

/* One enclosure of the derivative serves all the pairs of a cell. */
static int trend_between(struct reversal_finder *finder, double low, double high)
{
    const double cell = truncated_to(low, CELL_BITS);
    if (!finder->slope.expr || cell != truncated_to(high, CELL_BITS))
        return 0;
    if (cell != finder->cell) {
        const unsigned signs = signs_on(&finder->evaluator, finder->reference, cell)
                                   ? signs_on(&finder->evaluator, &finder->slope, cell)
                                   : 0;
        finder->cell = cell;
        finder->trend = (signs == MAY_BE_POSITIVE) - (signs == MAY_BE_NEGATIVE);
    }
    return finder->trend;
}

/* A number with the sign of r's change; NaN if even the reference cannot tell the two apart. A zero r is exact. */
static double rise_between(struct reversal_finder *finder, const struct evaluation *low, const struct evaluation *high)
{
    const double rise = high->r - low->r;
    if ((low->r == 0 && high->r == 0) || fabs(rise) > least_certain_rise(low->r))
        return rise;
    if (!finder->rise.expr) {
        finder->rise = rise_of(finder->reference);
        finder->slope = slope_of(finder->reference);
    }
    const int trend = trend_between(finder, low->x, high->x);
    if (trend)
        return trend;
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
