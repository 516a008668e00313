/* The elementary functions on enclosures. */
#ifndef ACTPREC_EXACT_FUNCTIONS_H
#define ACTPREC_EXACT_FUNCTIONS_H

#include "exact/enclosure.h"
#include "expr/expr.h"

/* In increasing order of strength: a node has the strongest standing among its operands'. */
enum standing {
    VALUE_KNOWN,
    VALUE_UNKNOWN,   /* more precision or a narrower range may settle it */
    VALUE_UNDEFINED, /* certainly no real value */
};

/* Of an operation that has a value only where something with these `signs` has an `allowed` one. */
static inline enum standing standing_where(unsigned signs, unsigned allowed)
{
    if (!(signs & ~allowed))
        return VALUE_KNOWN;
    return signs & allowed ? VALUE_UNKNOWN : VALUE_UNDEFINED;
}

/* exp(-|w|) as a symbol, or NULL unless w is large. */
const struct decay *decay_of(const struct domain *domain, struct enclosure w);

bool is_smooth_function(enum op op);
/* Whether it is a limit plus a multiple of a decay at a large argument. */
bool function_has_decay(enum op op);
/* A smooth function. `decay` is that of the argument, or NULL; for erf and erfc, that of its square. */
enum standing enclose_function(const struct domain *domain, enum op op, struct enclosure a, const struct decay *decay,
                               struct enclosure *result);
enum standing enclose_quotient(const struct domain *domain, struct enclosure a, struct enclosure b,
                               struct enclosure *result);
enum standing enclose_power(const struct domain *domain, struct enclosure base, struct enclosure exponent,
                            struct enclosure *result);
/* Whether a >= 0 is a rational with a rational root of this degree. */
bool enclose_exact_root(const struct domain *domain, struct enclosure a, unsigned long degree, struct enclosure *root);
/* floor, rint, or a cast to `format`: known only where it is constant. */
enum standing enclose_step(const struct domain *domain, enum op op, const struct format *format, struct enclosure a,
                           struct enclosure *result);

interval interval_sigmoid(struct arena *arena, interval a);
/* 2/sqrt(pi) */
interval interval_erf_scale(struct arena *arena);

#endif
