#include "model/bounds/out_bound.h"

#include <math.h>
#include <stdlib.h>

struct out_bound bound_by_units(const struct feed_forward *block)
{
    const struct weighting extremes = weighting_new(block);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t j = 0; j < block->units; j++)
            extremes.factors[side][j] = extent_end(block->hidden[j], side);
    const struct out_bound bound = {.outputs = biased_sums(block, extremes)};
    weighting_free(extremes);
    return bound;
}

/* A sum that overflowed is infinite or NaN, and so changes nothing. */
static void lower_to(const struct feed_forward *block, const double *rest, struct out_bound *bound)
{
    for (size_t output = 0; output < output_count(block); output++) {
        const double base = bound->majorant.base[output];
        const double candidate = rounded_up(base + rest[output], fabs(base) + rest[output]);
        if (candidate < bound->outputs[output])
            bound->outputs[output] = candidate;
    }
}

static void bound_ungated(const struct feed_forward *block, enum shape shape, struct out_bound *bound)
{
    majorant_free(&bound->majorant);
    bound->majorant = majorant_new(block, shape);
    double *const bends = pair_sums(block, block->pre.directions, bound->majorant.bend,
                                    shape == SHAPE_PARABOLA ? OVERLAP_SQUARED : OVERLAP_ABSOLUTE);
    lower_to(block, bends, bound);
    free(bends);
}

enum part { PART_CENTRE, PART_RADIUS };

static double part_of(struct unit unit, enum part part)
{
    return part == PART_CENTRE ? fabs(unit.centre) : unit.radius;
}

/* |a u| is at most (|centre| + radius |s|) of one times that of the other. This weighs one of the four products. */
static struct weighting weigh_parts(const struct feed_forward *block, const struct majorant *majorant, enum part pre,
                                    enum part up, struct weighting room)
{
    double *const factors = room.factors[0];
    for (size_t j = 0; j < block->units; j++)
        factors[j] = greater(majorant->bend.factors[0][j], majorant->opposed.factors[0][j]) *
                     part_of(block->pre.units[j], pre) * part_of(block->up.units[j], up);
    return (struct weighting){{factors, factors}};
}

static void add_and_free(const struct feed_forward *block, double *sums, double *more)
{
    add_multiple(sums, 1, more, output_count(block));
    free(more);
}

/* By Cauchy-Schwarz, the sum of w |s| |s'| is at most the root of the sum of w s^2 times that of w s'^2. */
static void bound_gated(const struct feed_forward *block, struct out_bound *bound)
{
    bound->majorant = majorant_new(block, SHAPE_GATED);
    const struct majorant *const majorant = &bound->majorant;
    const struct weighting room = weighting_new(block);
    const struct weighting radii = weigh_parts(block, majorant, PART_RADIUS, PART_RADIUS, room);
    double *const rest = pair_sums(block, block->pre.directions, radii, OVERLAP_SQUARED);
    double *const ups = pair_sums(block, block->up.directions, radii, OVERLAP_SQUARED);
    for (size_t output = 0; output < output_count(block); output++)
        rest[output] = sqrt(rest[output]) * sqrt(ups[output]);
    if (block->has_centres) {
        add_and_free(block, rest, weight_sums(block, weigh_parts(block, majorant, PART_CENTRE, PART_CENTRE, room)));
        add_and_free(block, rest,
                     pair_sums(block, block->pre.directions,
                               weigh_parts(block, majorant, PART_RADIUS, PART_CENTRE, room), OVERLAP_ABSOLUTE));
        add_and_free(block, rest,
                     pair_sums(block, block->up.directions,
                               weigh_parts(block, majorant, PART_CENTRE, PART_RADIUS, room), OVERLAP_ABSOLUTE));
    }
    lower_to(block, rest, bound);
    free(ups);
    free(rest);
    weighting_free(room);
}

void bound_by_pairs(const struct feed_forward *block, bool quadratic, struct out_bound *bound)
{
    if (block->gated) {
        bound_gated(block, bound);
        return;
    }
    bound_ungated(block, SHAPE_WEDGE, bound);
    if (quadratic)
        bound_ungated(block, SHAPE_PARABOLA, bound);
}

size_t bound_by_pairs_steps(size_t units, bool gated, bool has_centres, bool quadratic)
{
    const size_t calls = gated ? 2 + 2 * (size_t)has_centres : 1 + (size_t)quadratic;
    return calls * pair_sum_steps(units);
}

double out_bound_largest(const struct feed_forward *block, const struct out_bound *bound)
{
    double largest = 0;
    for (size_t output = 0; output < output_count(block); output++)
        largest = greater(largest, bound->outputs[output]);
    return largest;
}

void out_bound_free(struct out_bound *bound)
{
    free(bound->outputs);
    majorant_free(&bound->majorant);
}
