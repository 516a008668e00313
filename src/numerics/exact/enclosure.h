/* A real, or a function of one ranging input x, enclosed as
 *
 *     head(x) + tail * scale.
 *
 * The head is a polynomial with exact rational coefficients; it recognises exact results, and keeps a limit apart
 * from the small term that decides its rounding. The tail is an interval. The scale is a product of powers of small
 * exponentials, exp(-|w|), which are kept as symbols so that terms sharing one can be compared however far it
 * underflows. */
#ifndef ACTPREC_NUMERICS_EXACT_ENCLOSURE_H
#define ACTPREC_NUMERICS_EXACT_ENCLOSURE_H

#include "numerics/exact/interval.h"

enum { HEAD_TERMS = 4, SCALE_FACTORS = 2 };

/* A function's argument is large from 2^LARGE_EXPONENT, and a tail is small below 2^-SMALL_BITS of its head. */
enum { LARGE_EXPONENT = 4, SMALL_BITS = 10 };

struct small_exp;

struct factor {
    const struct small_exp *small_exp;
    int power; /* 0 for an unused factor */
};

struct enclosure {
    mpq_srcptr head[HEAD_TERMS]; /* NULL for zero */
    interval tail;               /* NULL for zero */
    struct factor scale[SCALE_FACTORS];
};

struct small_exp {
    struct enclosure magnitude; /* |w| */
    interval value;             /* exp(-|w|) */
};

struct domain {
    struct arena *arena;
    interval x; /* NULL at a point, where heads are constants */
};

struct enclosure enclosure_of_rational(mpq_srcptr value);
struct enclosure enclosure_of_double(const struct domain *domain, double value);
struct enclosure enclosure_of_interval(interval value);
struct enclosure enclosure_of_small_exp(const struct domain *domain, const struct small_exp *small_exp, int power);

struct enclosure enclosure_negate(const struct domain *domain, struct enclosure a);
struct enclosure enclosure_add(const struct domain *domain, struct enclosure a, struct enclosure b);
struct enclosure enclosure_subtract(const struct domain *domain, struct enclosure a, struct enclosure b);
struct enclosure enclosure_multiply(const struct domain *domain, struct enclosure a, struct enclosure b);
/* For b that is not zero. */
struct enclosure enclosure_divide(const struct domain *domain, struct enclosure a, struct enclosure b);
/* The same value in its most useful form: a head only where it is nearly all of the value, and of bounded size. */
struct enclosure enclosure_tidy(const struct domain *domain, struct enclosure a);

/* The logarithm of a power of a small exponential. */
struct enclosure small_exp_logarithm(const struct domain *domain, struct factor factor);

bool enclosure_has_scale(const struct enclosure *a);
bool enclosure_has_head(const struct enclosure *a);
/* Whether it is one known rational, which is then head[0], or NULL for zero. */
bool enclosure_is_rational(const struct enclosure *a);
bool enclosure_is_small_beside(const struct domain *domain, struct enclosure rest, struct enclosure main);
unsigned enclosure_signs(const struct domain *domain, struct enclosure a);
interval enclosure_range(const struct domain *domain, struct enclosure a);
struct enclosure enclosure_head(struct enclosure a);
struct enclosure enclosure_tail(struct enclosure a);
/* The one term of the head beside which all the rest is small; zero if there is none. */
struct enclosure enclosure_leading_term(const struct domain *domain, struct enclosure a);

#endif
