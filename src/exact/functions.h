/* The elementary functions on enclosures. */
#ifndef ACTPREC_EXACT_FUNCTIONS_H
#define ACTPREC_EXACT_FUNCTIONS_H

#include "exact/enclosure.h"
#include "expr/expr.h"

enum standing {
    VALUE_KNOWN,
    VALUE_UNKNOWN,   /* more precision or a narrower range may settle it */
    VALUE_UNDEFINED, /* certainly no real value */
};

/* exp(-|w|) as a symbol, or NULL unless w is large. */
const struct decay *decay_of(const struct domain *domain, struct enclosure w);

/* A smooth function of one argument. `decay` is that of the argument; for erf and erfc, that of its square. */
enum standing enclose_function(const struct domain *domain, enum op op, struct enclosure a, const struct decay *decay,
                               struct enclosure *result);
enum standing enclose_quotient(const struct domain *domain, struct enclosure a, struct enclosure b,
                               struct enclosure *result);
enum standing enclose_power(const struct domain *domain, struct enclosure base, struct enclosure exponent,
                            struct enclosure *result);
/* floor, rint, or a cast to `format`: known only where it is constant. */
enum standing enclose_step(const struct domain *domain, enum op op, const struct format *format, struct enclosure a,
                           struct enclosure *result);

interval interval_sigmoid(struct arena *arena, interval a);
/* 2/sqrt(pi) */
interval interval_erf_scale(struct arena *arena);

#endif
