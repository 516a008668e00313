/* A formula over a range on which s = |x| or 1/|x| is small, as a sum of powers of s with interval coefficients: at
 * each point of the range, some choice of members gives the exact value. Terms that cancel, as in x/(1 - exp(-x)) near
 * zero, do so here power by power, which leaves what an enclosure or a Taylor remainder would lose in its own width. */
#ifndef ACTPREC_NUMERICS_EXACT_LAURENT_H
#define ACTPREC_NUMERICS_EXACT_LAURENT_H

#include "numerics/exact/series.h"

struct laurent_variable {
    const struct domain *domain;
    int sign, direction; /* x = sign * s^direction */
    interval range;
    int terms; /* how many powers are kept; the last takes in all higher ones */
};

/* The sum over j of coefficients.term[j] * s^(order + j). Zero has no terms. */
struct laurent {
    int order;
    struct series coefficients;
};

/* False if neither is small on the domain. */
bool variable_find(const struct domain *domain, struct laurent_variable *s);
/* `range` has evaluated the formula there, to a known value. False where it is not known to be smooth. */
bool laurent_expand(const struct laurent_variable *s, const struct formula *formula, const struct evaluator *range,
                    struct laurent *result);

interval laurent_range(const struct laurent_variable *s, const struct laurent *a);
/* A polynomial with short rational coefficients that follows as many as `count` powers from the largest on. It is only
 * a guess: what it misses stays in laurent_without. */
struct enclosure laurent_head(const struct laurent_variable *s, const struct laurent *a, int count);
struct laurent laurent_without(const struct laurent_variable *s, const struct laurent *a, struct enclosure head);
/* Taylor coefficients in t, where x is at + step*t. */
struct series laurent_series(const struct laurent_variable *s, const struct laurent *whole, interval at, double step);

#endif
