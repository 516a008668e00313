/* Arithmetic on Taylor series whose coefficients are intervals. */
#ifndef ACTPREC_NUMERICS_EXACT_RECURRENCES_H
#define ACTPREC_NUMERICS_EXACT_RECURRENCES_H

#include "numerics/exact/functions.h"

/* More terms make pieces longer, and so fewer; from about here on, they cost more than that saves. */
enum { MAX_SERIES_TERMS = 19 };

struct series {
    int length; /* later coefficients are zero */
    interval term[MAX_SERIES_TERMS];
};

struct series_context {
    struct arena *arena;
    struct interval *scratch;
    int terms; /* how many a result has at most */
};

/* What a node's series is made from. */
struct series_operands {
    const struct series *a, *b;    /* for erf and erfc, b is the square of a */
    const struct enclosure *exact; /* a's enclosure on the range */
    interval f0;                   /* the node's own value */
};

/* Whether the operation has a series, or needs none. */
bool series_has_rule(enum op op);
/* False if it has none. */
bool series_apply(const struct series_context *e, enum op op, const struct series_operands *operands,
                  struct series *result);

struct series series_constant(interval value);
struct series series_sum(const struct series_context *e, const struct series *a, const struct series *b);
struct series series_product(const struct series_context *e, const struct series *a, const struct series *b);
struct series series_times_constant(const struct series_context *e, const struct series *a, interval factor);
/* u^c, whose value is f0. */
struct series series_constant_power(const struct series_context *e, const struct series *u, interval c, interval f0);

#endif
