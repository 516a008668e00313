#include "compare/curves.h"

#include "compare/search.h"

#include <math.h>

/* Activations bend within this of zero. */
static const double close_reach = 8;

static void sample(struct formula formula, const double *x, double *values)
{
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < CURVE_POINTS; i++)
        values[i] = formula_at(&evaluator, &formula, x[i]);
    evaluator_free(&evaluator);
    expr_free(formula.expr);
}

/* Evenly, with the peak among the samples however narrow it is. */
static void sample_curves(const struct comparison *comparison, double lo, double hi, struct compared_curves *curves)
{
    curves->lo = lo;
    curves->hi = hi;
    const double step = (hi - lo) / (CURVE_POINTS - 1), peak = rint((comparison->at - lo) / step);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        curves->x[i] = (double)i == peak ? comparison->at : fmin(lo + step * (double)i, hi);
    sample(function_exact(&comparison->a, ORDER_VALUE), curves->x, curves->a);
    sample(function_exact(&comparison->b, ORDER_VALUE), curves->x, curves->b);
    sample(difference_of(&comparison->a, &comparison->b), curves->x, curves->difference);
}

bool comparison_curves_of(const struct comparison *comparison, struct comparison_curves *curves, struct error *error)
{
    if (comparison->lo == comparison->hi)
        return fail_input(error, "--plot: the range is a single point; widen --range");
    const double lo = fmax(comparison->lo, -close_reach), hi = fmin(comparison->hi, close_reach);
    curves->has_close_view = lo < hi && 2 * (hi - lo) < comparison->hi - comparison->lo;
    sample_curves(comparison, comparison->lo, comparison->hi, &curves->whole);
    if (curves->has_close_view)
        sample_curves(comparison, lo, hi, &curves->close);
    return true;
}
