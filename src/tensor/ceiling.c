#include "tensor/ceiling.h"

#include "numerics/vector/cell_table.h"

#include <float.h>
#include <math.h>

struct bounds ceiling_magnitudes(struct ceiling *ceiling, struct bounds inputs)
{
    struct evaluator *const evaluator = &ceiling->evaluator;
    evaluator_reset(evaluator, DBL_MANT_DIG);
    const interval range = inputs.lo < inputs.hi ? interval_between(&evaluator->arena, inputs.lo, inputs.hi) : NULL;
    const struct node_state *const state =
        evaluate(evaluator, ceiling->formula, &(struct place){.value = {inputs.lo}, .range = range});
    if (state->status != VALUE_KNOWN)
        return state->status == VALUE_UNDEFINED ? (struct bounds){NAN, NAN} : (struct bounds){0, INFINITY};
    const interval magnitudes = interval_abs(&evaluator->arena, enclosure_range(&evaluator->domain, state->value));
    return (struct bounds){interval_proxy_lo(magnitudes), interval_proxy_hi(magnitudes)};
}

static float height_between(struct ceiling *ceiling, float near, float far)
{
    return fmaxf(0, (float)ceiling_magnitudes(ceiling, (struct bounds){fminf(near, far), fmaxf(near, far)}).hi);
}

float ceiling_height(struct ceiling *ceiling, float x)
{
    if (!isfinite(x))
        return INFINITY;
    const uint32_t rung = bits_of_float(x) >> (32 - RUNG_BITS);
    if (!ceiling->is_known[rung]) {
        const float far = float_of_bits(bits_of_float(x) | UINT32_MAX >> RUNG_BITS);
        ceiling->height[rung] =
            fmaxf(height_between(ceiling, 0, 0), height_between(ceiling, copysignf(FLT_TRUE_MIN, x), far));
        ceiling->is_known[rung] = true;
    }
    return ceiling->height[rung];
}
