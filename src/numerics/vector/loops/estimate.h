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
        for (size_t part = 0; part < PARTS; part++) {
            const size_t i = group + part * WIDTH;
            const vec error = exact_product_plus(load(y + i), splat(estimator.scale),
                                                 -polynomial(estimator.coefficient, terms, index));
            const vec size = magnitude(error);
            store(ulps + i, size);
            sums[part] += size;
            signed_sums[part] = exact_product_plus(error, splat(1), signed_sums[part]);
            ulp_max = greater(size, ulp_max);
            index += WIDTH;
        }
    }
    struct estimate found = {.ulp_sum = total(sums), .bias_sum = total(signed_sums), .ulp_max = greatest_lane(ulp_max)};
    if (found.ulp_max < 0.5 - estimator.doubt)
        return found;
    bits perhaps = {0}, surely = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        perhaps += load(ulps + i) >= 0.5 - estimator.doubt;
        surely += load(ulps + i) > 0.5 + estimator.doubt;
    }
    found.misrounded = times_true(surely);
    found.doubtful = times_true(perhaps - surely);
    return found;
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
