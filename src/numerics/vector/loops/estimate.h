/* Measuring y against a polynomial in one pass, with no array of r in between. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_ESTIMATE_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_ESTIMATE_H

#include "numerics/vector/loops/arrays.h"

/* `terms` is a constant in each use, so that Horner's rule is unrolled. */
INLINE struct estimate estimate_with(const struct estimator estimator, double first, const double *y, double *ulps,
                                     size_t n, int terms)
{
    vec sums[PARTS] = {{0}}, signed_sums[PARTS] = {{0}}, ulp_max = {0},
        index = (first - estimator.middle) + lane_numbers();
    for (size_t group = 0; group < n; group += LANE_GROUP) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++, index += WIDTH) {
            const size_t i = group + part * WIDTH;
            const vec error = load(y + i) * estimator.scale - polynomial(estimator.coefficient, terms, index);
            const vec size = magnitude(error);
            store(ulps + i, size);
            sums[part] += size;
            signed_sums[part] += error;
            ulp_max = greater(size, ulp_max);
        }
    }
    const double largest = greatest_lane(ulp_max);
    bits perhaps = {0}, surely = {0};
    for (size_t i = 0; largest >= 0.5 - estimator.doubt && i < n; i += WIDTH) {
        perhaps += load(ulps + i) >= 0.5 - estimator.doubt;
        surely += load(ulps + i) > 0.5 + estimator.doubt;
    }
    return (struct estimate){.ulp_sum = total(sums),
                             .bias_sum = total(signed_sums),
                             .ulp_max = largest,
                             .misrounded = times_true(surely),
                             .doubtful = times_true(perhaps - surely)};
}

static struct estimate estimate(const struct estimator *estimator, double first, const double *y, double *ulps,
                                size_t n)
{
    if (estimator->terms <= 2)
        return estimate_with(*estimator, first, y, ulps, n, 2);
    if (estimator->terms <= 3)
        return estimate_with(*estimator, first, y, ulps, n, 3);
    if (estimator->terms <= 5)
        return estimate_with(*estimator, first, y, ulps, n, 5);
    return estimate_with(*estimator, first, y, ulps, n, ESTIMATOR_TERMS);
}

#endif
