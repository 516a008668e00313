#include "analysis/sweep/walk.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The middle probe may be half an input off centre, which so many make negligible. */
static const double fewest_summed = 0x1p19;
static const double level_enough = 0x1p-26; /* ULP */

struct walker *walker_new(const struct row_spec *spec, const struct run_options *options, const struct job *job)
{
    struct walker *const walker = allocate_aligned(1, sizeof *walker);
    walker->options = options;
    walker->spec = spec;
    walker->job = job;
    walker->worker = worker_new(job);
    counter_start(&walker->counter, job, spec->inputs, options->atol);
    if (spec->arithmetic.kind == ARITHMETIC_EXTERNAL) {
        walker->batch_x = allocate(MAX_BATCH, sizeof(float));
        walker->batch_y = allocate(MAX_BATCH, sizeof(float));
    }
    return walker;
}

void walker_free(struct walker *walker)
{
    if (!walker)
        return;
    worker_free(walker->worker);
    free(walker->batch_x);
    free(walker->batch_y);
    free(walker);
}

static void walk_blocks(struct walker *walker, struct span span, const float *outside)
{
    counter_expect(&walker->counter, span);
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, span.last - first + 1);
        const double *const x = inputs_block(walker->spec->inputs, walker->job->lanes, first, n, walker->x);
        const struct block block = worker_run(walker->worker, x, outside ? outside + (first - span.first) : NULL, n);
        counter_add_block(&walker->counter, first, &block);
    }
}

/* The verdict on the inside of a flat span, with the mean of its errors; false if that must be found the long way. */
static bool settle_inside(const struct walker *walker, struct span inside, const struct block *probes,
                          struct classification *classified)
{
    const struct format *const format = walker->job->out;
    const struct classification low = classify_lane(format, probes, 0), high = classify_lane(format, probes, 2);
    *classified = classify_lane(format, probes, 1);
    if (!counter_agree(&walker->counter, &low, classified) || !counter_agree(&walker->counter, &high, classified))
        return false;
    /* An end that is a power of two may have a spacing of its own, so the middle's is used. */
    const double spacing = format_spacing(format, probes->r[1]), n = (double)span_length(inside);
    const double first = low.abs_error / spacing, last = high.abs_error / spacing;
    if (!classified->measured || fabs(first - last) + fabs(first - classified->ulps) <= level_enough)
        return true;
    /* Simpson's rule for a sum, which is exact for a cubic. It needs evenly spaced inputs of even weight. */
    classified->ulps += (n - 1) / (3 * (n + 1)) * ((first + last) / 2 - classified->ulps);
    return n >= fewest_summed && !isnan(inputs_even_weight(walker->spec->inputs, inside));
}

/* The two ends go singly: they settle a flat span, and they are where a power of two or a zero weighs differently. */
void walk_span(struct walker *walker, struct span span, const float *outside)
{
    struct counter *const counter = &walker->counter;
    const uint64_t probed[] = {span.first, (span.first + span.last) / 2, span.last};
    float outside_probes[COUNT_OF(probed)];
    for (size_t i = 0; i < COUNT_OF(probed); i++) {
        walker->x[i] = row_x(walker->spec, probed[i]);
        outside_probes[i] = outside ? outside[probed[i] - span.first] : 0;
    }
    const bool flat = worker_plan(walker->worker, walker->x[0], walker->x[2]) && !outside;
    const struct block probes =
        worker_run(walker->worker, walker->x, outside ? outside_probes : NULL, COUNT_OF(probed));
    const struct classification low = classify_lane(walker->job->out, &probes, 0),
                                high = classify_lane(walker->job->out, &probes, 2);
    const double last_x = probes.x[2], last_y = probes.y[2];

    counter_add_alike(counter, (struct span){span.first, span.first}, &low, probes.x[0], probes.y[0]);
    if (span_length(span) > 2) {
        const struct span inside = {span.first + 1, span.last - 1};
        struct classification between;
        if (flat && settle_inside(walker, inside, &probes, &between))
            counter_add_alike(counter, inside, &between, NAN, NAN);
        else
            walk_blocks(walker, inside, outside ? outside + 1 : NULL);
    }
    if (span_length(span) > 1)
        counter_add_alike(counter, (struct span){span.last, span.last}, &high, last_x, last_y);
}
