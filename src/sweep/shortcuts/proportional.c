/* Where y and r are both proportional to the last of several inputs, its binades have the same errors in ULP, as long
 * as the results are normal numbers. One of them is judged, and the others only weigh its errors. */
#include "sweep/engine/walk.h"

#include "base/memory.h"

#include <math.h>

static bool is_ordinary(struct walker *walker, uint64_t position)
{
    const struct probe probe = walk_probe(walker, position);
    return probe.classified.measured && !probe.classified.classes &&
           fabs(probe.point.r) >= walker->job->out->min_normal;
}

/* The whole binades of a planned span on which r is a normal number, but for the last, which may hold the largest
 * absolute error. */
static bool find_normal_binades(struct walker *walker, struct span span, struct span *run)
{
    const struct inputs *const inputs = walker->spec->inputs;
    const struct evaluation middle = walk_probe(walker, (span.first + span.last) / 2).point;
    const double factor = fabs(middle.r / middle.x), sign = copysign(1, middle.x);
    const double near = sign * fmax(walker->job->out->min_normal / factor, inputs->format.min_normal);
    const double far = sign * walker->job->out->max / factor;
    if (!isnormal(factor) || fabs(near) >= fabs(far) || !inputs_within(inputs, fmin(near, far), fmax(near, far), run))
        return false;
    const uint64_t first = inputs_binade(inputs, size_max(run->first, span.first)).last + 1;
    const uint64_t end = inputs_binade(inputs, size_min(run->last, span.last)).first;
    const uint64_t length = UINT64_C(1) << inputs->format.frac_bits, spared = sign > 0 ? length : 0;
    *run = (struct span){first, end - spared - 1};
    return first + 2 * length + spared <= end && is_ordinary(walker, first) && is_ordinary(walker, end - 1);
}

static void count_binades(struct walker *walker, struct span run)
{
    struct counter *const counter = &walker->counter;
    struct totals *const totals = &counter->tally->totals;
    const struct span model = inputs_binade(walker->spec->inputs, run.first);
    const uint64_t length = span_length(model), binades = span_length(run) / length;
    const struct totals before = *totals;
    totals->misrounded = 0;
    totals->ulp_sum = totals->bias_sum = 0;
    for (uint64_t first = model.first; first <= model.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, length);
        walk_blocks(walker, (struct span){first, first + n - 1});
        for (uint64_t copy = first + length; copy <= run.last && counter->weight > 0; copy += length)
            totals->weighted_sum +=
                counter->weight * inputs_weigh(walker->spec->inputs, walker->job->lanes, copy, counter->ulps, n);
    }
    totals->misrounded = before.misrounded + binades * totals->misrounded;
    totals->ulp_sum = before.ulp_sum + (double)binades * totals->ulp_sum;
    totals->bias_sum = before.bias_sum + (double)binades * totals->bias_sum;
    counter_add_alike(counter, (struct span){model.last + 1, run.last}, &(struct classification){.measured = true});
}

void walk_proportional(struct walker *walker, struct span span)
{
    struct span run;
    walk_plan(walker, span);
    if (walker->counter.atol < 0 && span_length(span) >= BLOCK && find_normal_binades(walker, span, &run)) {
        const bool repeats =
            worker_is_proportional(walker->worker, row_x(walker->spec, run.first), row_x(walker->spec, run.last));
        walk_plan(walker, span);
        if (repeats) {
            walk_blocks(walker, (struct span){span.first, run.first - 1});
            count_binades(walker, run);
            span.first = run.last + 1;
        }
    }
    walk_blocks(walker, span);
}
