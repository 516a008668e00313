/* Counts blocks against a short polynomial for r, in one pass over y. The exact r is found only for a block that the
 * polynomial leaves in doubt, or that may hold a largest error. */
#include "sweep/engine/walk.h"

#include "base/memory.h"

#include <math.h>

/* A span, and what is known of its r. */
struct estimated_run {
    struct span span;
    struct estimator estimator;
    struct bounds r;
    double spacing;
};

/* The distance from r usually shows that all of y is in one zone, with no need to look. */
static struct bounds bounds_of_y(const struct walker *walker, const struct estimated_run *run, const double *y,
                                 size_t n, double distance)
{
    const struct bounds near_r = {run->r.lo - distance, run->r.hi + distance};
    if (zone_of_y(walker->job->out, near_r.lo) == zone_of_y(walker->job->out, near_r.hi))
        return near_r;
    const struct extent extent = walker->job->lanes->extent(y, n);
    return (struct bounds){extent.lo, extent.hi};
}

/* Returns the block's largest error; or a negative number, having counted nothing. */
static double add_estimate(struct walker *walker, const struct estimated_run *run, struct span block)
{
    struct counter *const counter = &walker->counter;
    const size_t n = span_length(block);
    const float *const outside = walk_outside(walker, block.first);
    const double *const y =
        worker_results(walker->worker, outside ? NULL : walk_inputs(walker, block.first, n), outside, n);
    const struct estimate sums =
        walker->job->lanes->estimate(&run->estimator, (double)(block.first - run->span.first), y, counter->ulps, n);
    const double distance = (sums.ulp_max + run->estimator.doubt) * run->spacing;
    if (sums.doubtful || !isfinite(sums.ulp_sum))
        return -1;
    const struct estimated known = {run->estimator.doubt, bounds_of_y(walker, run, y, n, distance), run->r.lo,
                                    fmax(distance, LEAST_KNOWN_ERROR) <= counter->atol};
    /* Which inputs are excused matters only to the classes that they are in. */
    if (counter->atol >= 0 && !known.excused &&
        (classes_of(walker->job->out, known.y.lo, known.r) || classes_of(walker->job->out, known.y.hi, known.r)))
        return -1;
    counter_add_estimate(counter, block, y, &sums, &known);
    return sums.ulp_max;
}

/* Whole groups of lanes, in blocks that end at multiples of BLOCK. */
static struct span block_from(uint64_t first, struct span span)
{
    const uint64_t end = size_min((first / BLOCK + 1) * BLOCK, span.last + 1), n = end - first;
    return (struct span){first, first + (n < LANE_GROUP ? n : n / LANE_GROUP * LANE_GROUP) - 1};
}

bool walk_estimated(struct walker *walker, struct span span)
{
    struct estimated_run run = {.span = span};
    if (span_length(span) < BLOCK || !(walker->job->program || walker->outside) ||
        !worker_estimator(walker->worker, span_length(span), &run.estimator, &run.r))
        return false;
    run.spacing = format_spacing(walker->job->out, run.r.lo);

    struct {
        struct span span;
        double ulp_max;
    } blocks[MOST_ESTIMATED / BLOCK + 4];
    size_t count = 0;
    double largest = 0;
    for (uint64_t first = span.first; first <= span.last; first = blocks[count++].span.last + 1) {
        const struct span block = blocks[count].span = block_from(first, span);
        blocks[count].ulp_max = span_length(block) < LANE_GROUP ? -1 : add_estimate(walker, &run, block);
        if (blocks[count].ulp_max < 0)
            walk_blocks(walker, block);
        largest = fmax(largest, blocks[count].ulp_max);
    }
    for (size_t i = 0; i < count; i++) {
        const double at_most = blocks[i].ulp_max + run.estimator.doubt;
        if (blocks[i].ulp_max >= 0 && !error_exceeds(largest - run.estimator.doubt, at_most) &&
            counter_may_peak(&walker->counter, at_most, at_most * run.spacing)) {
            const struct block block = walk_block(walker, blocks[i].span.first, span_length(blocks[i].span));
            counter_offer_block(&walker->counter, &block);
        }
    }
    return true;
}
