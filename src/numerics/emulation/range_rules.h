/* What is known of each operation on ranges, for range.c to apply. */
#ifndef ACTPREC_NUMERICS_EMULATION_RANGE_RULES_H
#define ACTPREC_NUMERICS_EMULATION_RANGE_RULES_H

#include "numerics/emulation/range.h"

#include <math.h>

/* A step, and its operands' ranges. An absent operand is the first again. */
struct operand_ranges {
    const struct step *step;
    const struct range *a, *b, *c;
    bool held; /* the step's format has every value of theirs */
};

/* The exact result is `factor` times an operand, where the factor is a power of two; or the factor is 0. */
struct scaled {
    const struct range *operand;
    double factor;
};

/* What is known of an operation. Only the first entry is needed. */
struct range_rule {
    bool (*monotonic)(const struct operand_ranges *of); /* in each operand, on these ranges */
    int (*choice)(const struct operand_ranges *of);
    struct scaled (*scaled)(const struct operand_ranges *of);
    double (*degree)(const struct operand_ranges *of); /* of the exact result; NaN if it has none */
    bool within_one;                                   /* in magnitude, on any finite operand */
};

extern const struct range_rule range_rules[OP_COUNT];

static inline bool range_is_nan(const struct range *range)
{
    return !range->unknown && isnan(range->lo);
}

static inline bool has_one_sign(const struct range *range)
{
    return !signbit(range->lo) == !signbit(range->hi);
}

/* False if either is NaN. */
static inline bool at_most(double a, double b)
{
    return a < b || (a == b && (signbit(a) || !signbit(b)));
}

static inline double least_size(const struct range *range)
{
    return has_one_sign(range) ? fmin(fabs(range->lo), fabs(range->hi)) : 0;
}

static inline double greatest_size(const struct range *range)
{
    return fmax(fabs(range->lo), fabs(range->hi));
}

#endif
