/* Counts blocks against a short polynomial for r, in one pass over y. The exact r is found only for inputs that the
 * polynomial leaves in doubt, and for blocks that may hold a largest error. */
#include "sweep/engine/walk.h"

#include "base/memory.h"

#include <math.h>

enum { FEW_DOUBTS = 2, MOST_BLOCKS = (MOST_ESTIMATED / BLOCK + 4) * (FEW_DOUBTS + 1) };

/* A span, and what is known of its r. */
struct estimated_run {
    struct span span;
    struct estimator estimator;
    struct bounds r;
    double spacing;
    struct {
        struct span span;
        double ulp_max;
    } blocks[MOST_BLOCKS]; /* those that were counted by their estimate */
    size_t count;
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

static bool add_estimate(struct walker *walker, const struct estimated_run *run, struct span block, const double *y,
                         const struct estimate *sums)
{
    struct counter *const counter = &walker->counter;
    const double distance = (sums->ulp_max + run->estimator.doubt) * run->spacing;
    const struct estimated known = {run->estimator.doubt, bounds_of_y(walker, run, y, span_length(block), distance),
                                    run->r.lo, fmax(distance, LEAST_KNOWN_ERROR) <= counter->atol};
    /* Which inputs are excused matters only to the classes that they are in. */
    if (counter->atol >= 0 && !known.excused &&
        (classes_of(walker->job->out, known.y.lo, known.r) || classes_of(walker->job->out, known.y.hi, known.r)))
        return false;
    counter_add_estimate(counter, block, y, sums, &known);
    return true;
}

/* The first group of lanes with an error that may be just a half, as that of a tie is. */
static struct span doubtful_group(const struct walker *walker, struct span block, double doubt)
{
    const double *const ulps = walker->counter.ulps;
    size_t i = walker->job->lanes->leading_within(ulps, span_length(block), 0, nextafter(0.5 - doubt, 0));
    while (ulps[i] < 0.5 - doubt || ulps[i] > 0.5 + doubt)
        i++;
    const uint64_t first = block.first + i / LANE_GROUP * LANE_GROUP;
    return (struct span){first, first + LANE_GROUP - 1};
}

/* For whole groups of lanes. */
static void count_block(struct walker *walker, struct estimated_run *run, struct span block)
{
    const size_t n = span_length(block);
    const float *const outside = walk_outside(walker, block.first);
    const double *const y =
        worker_results(walker->worker, outside ? NULL : walk_inputs(walker, block.first, n), outside, n);
    const struct estimate sums = walker->job->lanes->estimate(&run->estimator, (double)(block.first - run->span.first),
                                                              y, walker->counter.ulps, n);
    const bool is_finite = isfinite(sums.ulp_sum);
    if (is_finite && sums.doubtful && sums.doubtful <= FEW_DOUBTS) {
        const struct span group = doubtful_group(walker, block, run->estimator.doubt);
        if (group.first > block.first)
            count_block(walker, run, (struct span){block.first, group.first - 1});
        walk_blocks(walker, group);
        if (group.last < block.last)
            count_block(walker, run, (struct span){group.last + 1, block.last});
    } else if (is_finite && !sums.doubtful && add_estimate(walker, run, block, y, &sums)) {
        run->blocks[run->count].span = block;
        run->blocks[run->count++].ulp_max = sums.ulp_max;
    } else {
        walk_blocks(walker, block);
    }
}

/* Whole groups of lanes, in blocks that end at multiples of BLOCK. */
static struct span block_from(uint64_t first, struct span span)
{
    const uint64_t end = size_min((first / BLOCK + 1) * BLOCK, span.last + 1), n = end - first;
    return (struct span){first, first + (n < LANE_GROUP ? n : n / LANE_GROUP * LANE_GROUP) - 1};
}

static void find_peaks(struct walker *walker, const struct estimated_run *run)
{
    double largest = 0;
    for (size_t i = 0; i < run->count; i++)
        largest = run->blocks[i].ulp_max > largest ? run->blocks[i].ulp_max : largest;
    for (size_t i = 0; i < run->count; i++) {
        const struct span span = run->blocks[i].span;
        const double at_most = run->blocks[i].ulp_max + run->estimator.doubt;
        if (!error_exceeds(largest - run->estimator.doubt, at_most) &&
            counter_may_peak(&walker->counter, at_most, at_most * run->spacing)) {
            const struct block block = walk_block(walker, span.first, span_length(span));
            counter_offer_block(&walker->counter, &block);
        }
    }
}

bool walk_estimated(struct walker *walker, struct span span)
{
    struct estimated_run run;
    if (span_length(span) < BLOCK || !(walker->job->program || walker->outside) ||
        !worker_estimator(walker->worker, span_length(span), &run.estimator, &run.r))
        return false;
    run.span = span;
    run.spacing = format_spacing(walker->job->out, run.r.lo);
    run.count = 0;
    for (struct span block = block_from(span.first, span); block.first <= span.last;
         block = block_from(block.last + 1, span)) {
        if (span_length(block) < LANE_GROUP)
            walk_blocks(walker, block);
        else
            count_block(walker, &run, block);
    }
    find_peaks(walker, &run);
    return true;
}
