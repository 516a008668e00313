/* A pair of bounds, and the halving of one: every bisection is a loop around these. */
#ifndef ACTPREC_BASE_BOUNDS_H
#define ACTPREC_BASE_BOUNDS_H

#include <stdbool.h>
#include <stdint.h>

struct bounds {
    double lo, hi;
};

static inline double bounds_middle(struct bounds bounds)
{
    return bounds.lo / 2 + bounds.hi / 2;
}

/* Keeps the half that holds what is sought. */
static inline void bounds_halve(struct bounds *bounds, bool lies_above_middle)
{
    if (lies_above_middle)
        bounds->lo = bounds_middle(*bounds);
    else
        bounds->hi = bounds_middle(*bounds);
}

/* The same for whole numbers: what is sought is one of those from `lo` to `hi`, and is found once they are equal. */
struct bisection {
    uint64_t lo, hi;
};

static inline uint64_t bisection_middle(struct bisection search)
{
    return (search.lo + search.hi) / 2;
}

static inline void bisection_halve(struct bisection *search, bool lies_above_middle)
{
    if (lies_above_middle)
        search->lo = bisection_middle(*search) + 1;
    else
        search->hi = bisection_middle(*search);
}

#endif
