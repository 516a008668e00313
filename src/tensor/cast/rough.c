#include "tensor/cast/rough.h"

#include "base/memory.h"
#include "tensor/cast/rough_table.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DOUBTS = CAST_BATCH / 16 }; /* beyond which it is quicker to cast the whole batch exactly */

struct rough_caster {
    struct rough_batch batch;
    struct rough_plan plan; /* its amax rises to the largest magnitude so far */
    const struct cast_loops *loops;
    struct activator *activator;
    float multipliers[MOST_ROUGH_STORAGES];
    struct rough_table *tables[MOST_ROUGH_STORAGES];
};

float rough_weight_limit(const float *weights, size_t n)
{
    if (!weights)
        return 0;
    const double largest = fmin(fmax(cast_loops_best()->largest_magnitude(weights, n), 0x1p-80), 0x1p80);
    return (float)power_of_two(exponent_of(largest) + 3);
}

bool rough_suits(const struct rough_plan *plan)
{
    bool suits = plan->count <= MOST_ROUGH_STORAGES;
    for (const struct quantizer *quantizer = plan->quantizers; quantizer < plan->quantizers + plan->count;
         quantizer++) {
        const struct cast_format *const format = &quantizer->format;
        const bool squares_fit_floats = format->max < 0x1p32 && format->least > 0x1p-32;
        suits &= !quantizer->storage->recipe.width && format->clamps && !format->stochastic &&
                 format->rounding == ROUND_NEAREST_EVEN && format->relative_spacing >= 0x1p-4 && squares_fit_floats;
    }
    return suits;
}

struct rough_caster *rough_caster_new(const struct rough_plan *plan, struct quantizer_state *states,
                                      struct activator *activator)
{
    struct rough_caster *const caster = allocate_aligned(1, sizeof *caster);
    caster->plan = *plan;
    caster->loops = plan->quantizers->loops;
    caster->activator = activator;
    /* A table is for the greatest weight. With the least, a product must still be a normal float. */
    const double limit = plan->weight_limit, least = limit > 0 ? FLT_MIN / (limit * LEAST_WEIGHT_SHARE) : 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct quantizer *const quantizer = &plan->quantizers[i];
        caster->multipliers[i] = quantizer_scaling(quantizer, &states[i], quantizer->tensor_amax).multiplier;
        caster->tables[i] = rough_table_new(
            activator, &quantizer->format, caster->multipliers[i] * (limit > 0 ? limit : 1), fmax(least, FLT_TRUE_MIN));
    }
    return caster;
}

void rough_caster_free(struct rough_caster *caster)
{
    for (size_t i = 0; caster && i < caster->plan.count; i++)
        free(caster->tables[i]);
    free(caster);
}

/* Lists the places of the sizes in doubt, and returns how many. */
static size_t list_doubts(const struct rough_batch *batch, uint16_t places[CAST_BATCH])
{
    size_t count = 0;
    for (size_t first = 0; first < CAST_BATCH; first += CAST_GROUP) {
        int32_t any = 0;
        for (size_t i = 0; i < CAST_GROUP; i++)
            any |= batch->doubts[first + i];
        for (size_t i = first; any < 0 && i < first + CAST_GROUP; i++)
            if (batch->doubts[i] < 0)
                places[count++] = (uint16_t)i;
    }
    return count;
}

/* False if too many elements are in doubt, or one is not finite. */
static bool settle(struct rough_caster *caster, size_t storage, struct weighted_inputs inputs, struct rough_sums *sums)
{
    /* A size is below twice its power of two, and a little more takes in the negligible error. */
    const float margin = (float)(2.01 * ROUGH_ACCURACY);
    struct rough_table *const table = caster->tables[storage];
    struct rough_batch *const batch = &caster->batch;
    uint16_t places[CAST_BATCH];
    size_t doubts = 0;
    for (bool again = true; again;) {
        caster->loops->estimate_sizes(table->cells, inputs.x, batch->sizes);
        if (inputs.weights)
            caster->loops->weigh_sizes(inputs.weights, caster->plan.weight_limit, batch->sizes);
        *sums = caster->loops->cast_sizes(table->format, margin, batch);
        doubts = sums->in_doubt ? list_doubts(batch, places) : 0;
        again = false;
        for (size_t i = 0; i < doubts; i++)
            again |= rough_table_meet(table, inputs.x[places[i]]);
    }
    if (doubts > MOST_DOUBTS)
        return false;
    for (const uint16_t *place = places; place < places + doubts; place++) {
        const float a = activator_at(caster->activator, inputs.x[*place]) * weight_at(inputs, *place);
        if (!isfinite(a))
            return false;
        batch->sizes[*place] = a == 0 ? -0.0F : fmaxf(fabsf(a) * caster->multipliers[storage], table->negligible);
    }
    if (doubts)
        *sums = caster->loops->cast_sizes(table->format, margin, batch);
    return true;
}

/* Whether nothing overflows fp32 or saturates. The first tie that would is at least 2^-6 above the largest value. */
static bool fits(const struct cast_format *format, double multiplier, const struct rough_sums *sums)
{
    return sums->largest < format->max * (1 + 0x1p-8) && sums->largest < multiplier * (FLT_MAX / 2);
}

/* Whether what the cast does is so much larger than the estimates' errors that they do not show in the figures. */
static bool is_accurate(const struct rough_table *table, const struct rough_sums *sums)
{
    const double least_error = table->format->relative_spacing / 8;
    return sums->of[ROUGH_SQUARED_ERROR] >= least_error * least_error * sums->of[ROUGH_SQUARES] &&
           ROUGH_ACCURACY * sums->of[ROUGH_LOST_MASS] >= table->negligible * (double)sums->lost;
}

static void raise_amax(struct rough_caster *caster, struct weighted_inputs inputs, float largest_size)
{
    float *const amax = &caster->plan.amax;
    if (largest_size * (1 + 2 * ROUGH_ACCURACY) + caster->tables[0]->negligible >=
        (double)*amax * caster->multipliers[0])
        *amax = activator_largest(caster->activator, inputs, CAST_BATCH, *amax);
}

bool rough_cast(struct rough_caster *caster, struct weighted_inputs inputs, struct moments *moments,
                struct cast_sums *sums)
{
    struct rough_sums found[MOST_ROUGH_STORAGES] = {0};
    for (size_t i = 0; i < caster->plan.count; i++)
        if (!settle(caster, i, inputs, &found[i]) ||
            !fits(caster->tables[i]->format, caster->multipliers[i], &found[i]) ||
            !is_accurate(caster->tables[i], &found[i]))
            return false;
    raise_amax(caster, inputs, found[0].largest);
    for (size_t i = 0; i < caster->plan.count; i++) {
        const double unit = 1 / (double)caster->multipliers[i], *const of = found[i].of;
        sums[i].of[SUM_LOST] += (double)found[i].lost;
        sums[i].of[SUM_LOST_MASS] += of[ROUGH_LOST_MASS] * unit;
        sums[i].of[SUM_MASS] += of[ROUGH_MASS] * unit;
        sums[i].of[SUM_EXCESS] += of[ROUGH_EXCESS] * unit;
        sums[i].of[SUM_SQUARED_ERROR] += of[ROUGH_SQUARED_ERROR] * unit * unit;
        /* To nearest, the largest magnitude overflows alike with either sign. */
        if (i == 0)
            moments_add(moments, &(struct moments){0, caster->plan.amax, of[ROUGH_MASS] * unit,
                                                   of[ROUGH_SQUARES] * unit * unit, CAST_BATCH, found[i].nonzeros});
    }
    return true;
}
