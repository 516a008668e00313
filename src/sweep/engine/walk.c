/* A long span is halved until each part is flat, and so summed in closed form, or is short enough for one polynomial
 * of a few terms. docs/internals/shortcuts.md argues each way. */
#include "sweep/engine/walk.h"

#include "base/memory.h"
#include "numerics/vector/bits.h"
#include "sweep/shortcuts/symmetry.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_SUMMED = 1 << 11 }; /* so many inputs make the error of the closed form negligible */

/* Errors that differ by less weigh alike, whatever the weights. */
static const double level_ulps = 0x1p-26, level_share = 1e-4;

struct walker *walker_new(const struct row_spec *spec, const struct run_options *options, const struct row_job *job)
{
    struct walker *const walker = allocate_aligned(1, sizeof *walker);
    walker->options = options;
    walker->spec = spec;
    walker->job = job;
    walker->worker = worker_new(job);
    counter_start(&walker->counter, job, spec->inputs, options->atol);
    walker->finder = (struct reversal_finder){.reference = piece_cache_formula(spec->reference), .format = job->out};
    walker->counts_reversals = spec->input_count == 1 && (options->reversals || format_width(job->in) < 32);
    const bool may_mirror = spec->input_count > 1 && spec->arithmetic.kind != ARITHMETIC_EXTERNAL;
    const struct symmetry symmetry = may_mirror ? job_symmetry(job) : (struct symmetry){false, false};
    walker->proportional = symmetry.is_linear;
    walker->mirrors = symmetry.is_odd && inputs_are_symmetric(spec->inputs);
    if (spec->arithmetic.kind == ARITHMETIC_EXTERNAL) {
        walker->own_room.x = allocate(source_arity(spec->source) * MAX_BATCH, sizeof(float));
        walker->own_room.y = allocate(MAX_BATCH, sizeof(float));
    }
    return walker;
}

void walker_free(struct walker *walker)
{
    if (!walker)
        return;
    worker_free(walker->worker);
    reversal_finder_free(&walker->finder);
    free(walker->patterns);
    free(walker->own_room.x);
    free(walker->own_room.y);
    free(walker);
}

bool walk_plan(struct walker *walker, struct span span)
{
    return worker_plan(walker->worker, row_x(walker->spec, span.first), row_x(walker->spec, span.last));
}

const double *walk_inputs(struct walker *walker, uint64_t first, size_t n)
{
    return inputs_block(walker->spec->inputs, walker->job->lanes, first, n, walker->x);
}

const float *walk_outside(const struct walker *walker, uint64_t position)
{
    return walker->outside ? walker->outside + (position - walker->outside_first) : NULL;
}

struct block walk_block(struct walker *walker, uint64_t first, size_t n)
{
    return worker_run(walker->worker, walk_inputs(walker, first, n), walk_outside(walker, first), n);
}

static struct evaluation evaluation_at(const struct block *block, size_t i)
{
    return (struct evaluation){block->x[i], block->y[i], block->r[i]};
}

struct probe walk_probe(struct walker *walker, uint64_t position)
{
    walker->job->lanes->ramp(walker->x, row_x(walker->spec, position), 0, LANE_SLACK);
    const struct block block = worker_run(walker->worker, walker->x, walk_outside(walker, position), 1);
    return (struct probe){evaluation_at(&block, 0), classify_lane(walker->job->out, &block, 0)};
}

void walk_follow(struct walker *walker, struct evaluation first, struct evaluation last)
{
    if (!walker->counts_reversals)
        return;
    struct tally *const tally = walker->counter.tally;
    if (tally->has_ends)
        reversals_try(&tally->totals.reversals, &walker->finder, &tally->last, &first);
    else
        tally->first = first;
    tally->last = last;
    tally->has_ends = true;
}

static void follow_block(struct walker *walker, const struct block *block)
{
    walk_follow(walker, evaluation_at(block, 0), evaluation_at(block, block->n - 1));
    for (size_t i = 1; i < block->n; i++) {
        const struct evaluation low = evaluation_at(block, i - 1), high = evaluation_at(block, i);
        if (may_reverse(&low, &high))
            reversals_try(&walker->counter.tally->totals.reversals, &walker->finder, &low, &high);
    }
}

void walk_blocks(struct walker *walker, struct span span)
{
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const struct block block = walk_block(walker, first, size_min(BLOCK, span.last - first + 1));
        counter_add_block(&walker->counter, first, &block);
        if (walker->counts_reversals)
            follow_block(walker, &block);
    }
}

static void walk_one(struct walker *walker, uint64_t position)
{
    const struct span span = {position, position};
    walk_plan(walker, span);
    const struct probe probe = walk_probe(walker, position);
    counter_add_alike(&walker->counter, span, &probe.classified);
    counter_offer(&walker->counter, &probe.classified, probe.point.x, probe.point.y);
    walk_follow(walker, probe.point, probe.point);
}

/* Gives `mean`, which starts as the low end, the mean of a flat run's errors. False if their weights differ too much.
 */
static bool average_errors(const struct walker *walker, struct span span, const struct probe *low,
                           const struct probe *high, struct classification *mean)
{
    const double least = fmin(low->classified.ulps, high->classified.ulps),
                 most = fmax(low->classified.ulps, high->classified.ulps);
    const double difference = worker_mean_difference(walker->worker, span_length(span));
    mean->ulps = fmin(fmax(fabs(difference) / format_spacing(walker->job->out, low->point.r), least), most);
    mean->bias = copysign(mean->ulps, low->classified.bias + high->classified.bias);
    return most - least <= level_ulps + level_share * least || !isnan(inputs_even_weight(walker->spec->inputs, span));
}

/* For a run that the plan found flat. Its largest errors are at its ends. */
static bool walk_flat(struct walker *walker, struct span span)
{
    struct counter *const counter = &walker->counter;
    const struct probe low = walk_probe(walker, span.first), high = walk_probe(walker, span.last);
    struct classification mean = low.classified;
    if (!counter_agree(counter, &low.classified, &high.classified) ||
        (mean.measured && !average_errors(walker, span, &low, &high, &mean)))
        return false;
    counter_add_alike(counter, span, &mean);
    counter_offer(counter, &low.classified, low.point.x, low.point.y);
    counter_offer(counter, &high.classified, high.point.x, high.point.y);
    walk_follow(walker, low.point, high.point);
    return true;
}

static bool walk_if_flat(struct walker *walker, struct span span)
{
    return walk_plan(walker, span) && !walker->outside && span_length(span) >= FEWEST_SUMMED && walk_flat(walker, span);
}

/* For a span that is planned. The cuts fall on multiples of a power of two, as the ends of the pieces do. */
static void walk_halves(struct walker *walker, struct span span)
{
    if (span_length(span) <= MOST_ESTIMATED) {
        counter_expect(&walker->counter, span);
        if (walker->counts_reversals || !walk_estimated(walker, span))
            walk_blocks(walker, span);
        return;
    }
    const uint64_t middle = roundest_between(span.first, span.last);
    walk_inside(walker, (struct span){span.first, middle - 1});
    walk_inside(walker, (struct span){middle, span.last});
}

void walk_inside(struct walker *walker, struct span span)
{
    if (!walk_if_flat(walker, span))
        walk_halves(walker, span);
}

/* The ends go singly, since a power of two or a zero has a weight and a spacing of its own. */
static void walk_binade(struct walker *walker, struct span span)
{
    walk_one(walker, span.first);
    const struct span inside = {span.first + 1, span.last - 1};
    if (span_length(span) > 2 && !walk_if_flat(walker, inside) && !walk_repeated(walker, span)) {
        walk_plan(walker, inside);
        walk_halves(walker, inside);
    }
    if (span_length(span) > 1)
        walk_one(walker, span.last);
}

void walk_span(struct walker *walker, struct span span, const float *outside)
{
    walker->outside = outside;
    walker->outside_first = span.first;
    walker->counter.tally->totals.reversals.uncounted = !walker->counts_reversals;
    if (inputs_are_dense(walker->spec->inputs)) {
        walk_binade(walker, span);
    } else if (walker->proportional && !walker->spec->inputs->histogram) {
        walk_proportional(walker, span);
    } else {
        walk_plan(walker, span);
        walk_blocks(walker, span);
    }
}
