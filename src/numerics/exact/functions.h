/* The elementary functions on enclosures. */
#ifndef ACTPREC_NUMERICS_EXACT_FUNCTIONS_H
#define ACTPREC_NUMERICS_EXACT_FUNCTIONS_H

#include "numerics/exact/enclosure.h"
#include "numerics/expr/expr.h"

/* In increasing order of strength: a node has the strongest status among its operands'. */
enum value_status {
    VALUE_KNOWN,
    VALUE_UNKNOWN,   /* more precision or a narrower range may settle it */
    VALUE_UNDEFINED, /* certainly no real value */
};

/* Of an operation that has a value only where something with these `signs` has an `allowed` one. */
static inline enum value_status status_where(unsigned signs, unsigned allowed)
{
    if (!(signs & ~allowed))
        return VALUE_KNOWN;
    return signs & allowed ? VALUE_UNKNOWN : VALUE_UNDEFINED;
}

/* exp(-|w|) as a symbol, or NULL unless w is large. */
const struct small_exp *small_exp_of(const struct domain *domain, struct enclosure w);

bool is_smooth_function(enum op op);
/* Whether it is a limit plus a multiple of a small exponential at a large argument. */
bool function_has_small_exp(enum op op);
/* A smooth function. `small exponential` is that of the argument, or NULL; for erf and erfc, that of its square. */
enum value_status enclose_function(const struct domain *domain, enum op op, struct enclosure a,
                                   const struct small_exp *small_exp, struct enclosure *result);
enum value_status enclose_quotient(const struct domain *domain, struct enclosure a, struct enclosure b,
                                   struct enclosure *result);
enum value_status enclose_power(const struct domain *domain, struct enclosure base, struct enclosure exponent,
                                struct enclosure *result);
/* Whether a >= 0 is a rational with a rational root of this degree. */
bool enclose_exact_root(const struct domain *domain, struct enclosure a, unsigned long degree, struct enclosure *root);
/* floor, rint, or a cast to `format`: known only where it is constant. */
enum value_status enclose_step(const struct domain *domain, enum op op, const struct format *format, struct enclosure a,
                               struct enclosure *result);

interval interval_sigmoid(struct arena *arena, interval a);
/* 2/sqrt(pi) */
interval interval_erf_scale(struct arena *arena);

#endif
