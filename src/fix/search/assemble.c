#include "fix/search/assemble.h"

#include "base/memory.h"

#include <stdlib.h>

/* Zero if that will do. Otherwise well inside the range, where both neighbours are accurate, and towards 1. */
static double shortest_between(const struct format *constants, double lo, double hi)
{
    if (lo <= 0 && hi >= 0)
        return 0;
    if (hi < 0)
        return -shortest_between(constants, -hi, -lo);
    hi = fmin(hi, constants->max);
    const double margin = fmin(2, sqrt(hi / lo)), aim = fmin(fmax(1, lo * margin), hi / margin);
    for (int significant = 1; significant < 9; significant++) {
        const double decimal = strtod(digits_rounded(aim, significant).text, NULL);
        if (lo <= format_round(constants, decimal) && format_round(constants, decimal) <= hi)
            return format_round(constants, decimal);
    }
    return hi;
}

/* Lowers the regime's bound to a short decimal that still takes in what the later regimes get wrong. */
static node_id settle_condition(struct pool *pool, struct cover *cover, int index, grade tolerated)
{
    struct regime *const regime = &cover->regimes[index];
    double needed = -INFINITY;
    for (size_t i = 0; i < pool->target->count; i++)
        if (cover->regimes[cover_regime_of(pool, cover, index + 1, cover->count, i)].candidate->checked[i] >
                tolerated &&
            cover_regime_of(pool, cover, 0, index, i) == index)
            needed = fmax(needed, regime_key(pool, regime, pool->target->x[i]));
    const double bound = shortest_between(&pool->steps->constants, needed, regime->bound);
    const bool is_inclusive = bound == needed, is_reversed = regime->side == SIDE_OUTER || regime->side == SIDE_ABOVE;
    regime->bound = is_inclusive ? nextafter(bound, INFINITY) : bound;
    const node_id constant = steps_number(pool->steps, is_reversed ? -bound : bound);
    if (regime->side == SIDE_INNER && bound == 0)
        return expr_op2(pool->steps->graph, OP_EQ, steps_of_term(pool->steps, TERM_X, 0), constant);
    static const enum op comparisons[2][2] = {{OP_LT, OP_LE}, {OP_GT, OP_GE}};
    return expr_op2(pool->steps->graph, comparisons[is_reversed][is_inclusive], regime_subject(pool, regime), constant);
}

/* The latest rules that led to it. */
static void find_reasons(const struct candidate *candidate, const char *reasons[MOST_REASONS])
{
    for (int count = 0; candidate && count < MOST_REASONS; candidate = candidate->origin.parent)
        if (candidate->origin.why && candidate->origin.why != reasons[0])
            reasons[count++] = candidate->origin.why;
}

static void count_original_fault(const struct target *target, size_t place, struct repaired_regime *regime)
{
    const double y = target->demands[place].original;
    const grade original = target_grade(target, place, y, 0);
    if (isinf(target->x[place]))
        regime->is_nan_at_infinity |= isnan(y);
    else if (original != GRADE_SPURIOUS)
        regime->inaccurate += original > 0;
    else if (!isfinite(y))
        regime->nonfinite++;
    else if (y == 0)
        regime->zeros++;
    else
        regime->wrong_signs++;
}

struct repair repair_assemble(struct pool *pool, struct cover cover, grade tolerated)
{
    struct repair repair = {.regime_count = cover.count};
    node_id root = NO_NODE;
    for (int k = cover.count - 1; k >= 0; k--) {
        const node_id own = cover.regimes[k].candidate->root;
        repair.regimes[k].formula = steps_spell(pool->steps, own);
        find_reasons(cover.regimes[k].candidate, repair.regimes[k].reasons);
        if (root != NO_NODE) {
            const node_id condition = settle_condition(pool, &cover, k, tolerated);
            repair.regimes[k].condition = steps_spell(pool->steps, condition);
            root = expr_op3(pool->steps->graph, OP_WHERE, condition, own, root);
        } else {
            root = own;
        }
    }
    for (size_t i = 0; cover.count && i < pool->target->count; i++)
        count_original_fault(pool->target, i, &repair.regimes[cover_regime_of(pool, &cover, 0, cover.count, i)]);
    repair.formula = cover.count ? steps_spell(pool->steps, root) : NULL;
    return repair;
}

void repair_free(struct repair *repair)
{
    free(repair->formula);
    for (int k = 0; k < repair->regime_count; k++) {
        free(repair->regimes[k].condition);
        free(repair->regimes[k].formula);
    }
    *repair = (struct repair){0};
}
