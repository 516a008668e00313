#include "tensor/ceiling.h"

#include <float.h>
#include <math.h>

/* For inputs of one sign, or zero alone. */
static double height_between(struct ceiling *ceiling, double lo, double hi)
{
    struct evaluator *const evaluator = &ceiling->evaluator;
    if (lo > hi)
        return 0;
    evaluator_reset(evaluator, QUICK_PRECISION);
    const struct place place = {.value = {lo}, .range = lo < hi ? interval_between(&evaluator->arena, lo, hi) : NULL};
    const struct node_state *const state = evaluate(evaluator, ceiling->formula, &place);
    if (state->status == VALUE_KNOWN)
        return interval_magnitude(enclosure_range(&evaluator->domain, state->value));
    return state->status == VALUE_UNDEFINED ? 0 : INFINITY;
}

bool ceiling_holds(struct ceiling *ceiling, struct bounds inputs, double limit)
{
    if (ceiling->is_known && ceiling->height <= limit) {
        if (ceiling->inputs.lo <= inputs.lo && inputs.hi <= ceiling->inputs.hi)
            return true;
        inputs = (struct bounds){fmin(inputs.lo, ceiling->inputs.lo), fmax(inputs.hi, ceiling->inputs.hi)};
    }
    /* A loose enclosure would fail for every chunk, so it is tried again only for a new limit. */
    if (limit == ceiling->failed_for || !isfinite(inputs.hi - inputs.lo))
        return false;
    const double height = fmax(fmax(height_between(ceiling, inputs.lo, fmin(inputs.hi, -FLT_TRUE_MIN)),
                                    height_between(ceiling, fmax(inputs.lo, FLT_TRUE_MIN), inputs.hi)),
                               height_between(ceiling, fmax(inputs.lo, 0), fmin(inputs.hi, 0)));
    if (!(height <= limit)) {
        ceiling->failed_for = limit;
        return false;
    }
    ceiling->is_known = true;
    ceiling->inputs = inputs;
    ceiling->height = height;
    return true;
}
