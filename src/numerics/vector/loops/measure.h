/* Summing a block's errors. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_MEASURE_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_MEASURE_H

#include "numerics/vector/loops/arrays.h"
#include "numerics/vector/loops/round.h"

/* With `simple`, for round to nearest even with subnormals, and no tolerance. */
INLINE struct measurement measure_as(const struct rounder rounder, const double *ys, const double *rs,
                                     const double *rests, double atol, double *ulps, size_t n, bool simple)
{
    vec sums[PARTS] = {{0}}, signed_sums[PARTS] = {{0}}, ulp_max = {0}, abs_max = {0};
    vec y_lo = splat(INFINITY), y_hi = -y_lo, r_lo = y_lo, r_hi = y_hi;
    bits misrounded = {0}, excused = {0};
    for (size_t group = 0; group < n; group += LANE_GROUP) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++) {
            const size_t i = group + part * WIDTH;
            const vec y = load(ys + i), r = load(rs + i), difference = (y - r) - load(rests + i);
            const vec error = magnitude(difference);
            vec spacing = greater(binade(r), splat(rounder.min_normal)) * rounder.relative_spacing;
            if (simple) {
                misrounded += y != nearest_multiple(r, spacing);
            } else {
                misrounded += y != rounded(&rounder, r);
                excused += greater(error, only_if(y != r, splat(LEAST_KNOWN_ERROR))) <= atol;
                spacing = pick(magnitude(r) < rounder.least, splat(rounder.least), spacing);
            }
            const vec bias = signed_by(difference * reciprocal_of_power(spacing), r), ulp = magnitude(bias);
            store(ulps + i, ulp);
            sums[part] += ulp;
            signed_sums[part] += bias;
            ulp_max = greater(ulp, ulp_max);
            abs_max = greater(error, abs_max);
            y_lo = lesser(y, y_lo);
            y_hi = greater(y, y_hi);
            r_lo = lesser(r, r_lo);
            r_hi = greater(r, r_hi);
        }
    }
    return (struct measurement){.ulp_sum = total(sums),
                                .ulp_max = greatest_lane(ulp_max),
                                .abs_max = greatest_lane(abs_max),
                                .bias_sum = total(signed_sums),
                                .misrounded = times_true(misrounded),
                                .excused = times_true(excused),
                                .y = {least_lane(y_lo), greatest_lane(y_hi), 0},
                                .r = {least_lane(r_lo), greatest_lane(r_hi), 0}};
}

static struct measurement measure(const struct rounder *rounder, const double *y, const double *r, const double *rest,
                                  double atol, double *ulps, size_t n)
{
    if (rounder->rounding == ROUND_NEAREST_EVEN && !rounder->flush && atol < 0)
        return measure_as(*rounder, y, r, rest, atol, ulps, n, true);
    return measure_as(*rounder, y, r, rest, atol, ulps, n, false);
}

#endif
