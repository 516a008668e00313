/* Intervals of reals, rounded outward. An end knows whether it is open, which is what tells x - 10^-9779 from x. */
#ifndef ACTPREC_NUMERICS_EXACT_INTERVAL_H
#define ACTPREC_NUMERICS_EXACT_INTERVAL_H

#include "numerics/exact/arena.h"

#include <stdbool.h>

/* MPFR has quicker code for numbers just short of two words. */
enum { QUICK_PRECISION = 127 };

struct bound {
    mpfr_t value;
    bool open;
};

struct interval {
    struct bound lo, hi;
};

typedef const struct interval *interval;
typedef int real_function(mpfr_ptr result, mpfr_srcptr argument, mpfr_rnd_t direction);

/* The signs that a value may have, as bits. */
enum { MAY_BE_NEGATIVE = 1, MAY_BE_ZERO = 2, MAY_BE_POSITIVE = 4, MAY_BE_ANYTHING = 7 };

/* Exactly zero, to be filled in or added to. */
struct interval *interval_new(struct arena *arena);
interval interval_between(struct arena *arena, double lo, double hi);
interval interval_of(struct arena *arena, double value);
interval interval_of_rational(struct arena *arena, mpq_srcptr value);
interval interval_pi(struct arena *arena);

interval interval_negate(struct arena *arena, interval a);
interval interval_add(struct arena *arena, interval a, interval b);
interval interval_subtract(struct arena *arena, interval a, interval b);
interval interval_multiply(struct arena *arena, interval a, interval b);
/* The whole line if the divisor may be zero. */
interval interval_reciprocal_times(struct arena *arena, interval a, unsigned long numerator);
interval interval_invert(struct arena *arena, interval a);
interval interval_divide(struct arena *arena, interval a, interval b);
/* For a positive base. */
interval interval_power(struct arena *arena, interval base, long exponent);
interval interval_abs(struct arena *arena, interval a);
interval interval_hull(struct arena *arena, interval a, interval b);
/* sum += a*b, with no new memory. */
void interval_add_product(struct interval *sum, interval a, interval b, struct interval *scratch);

/* For a correctly rounded function that is strictly monotonic on the interval. */
interval interval_increasing(struct arena *arena, real_function *function, interval a);
interval interval_decreasing(struct arena *arena, real_function *function, interval a);
interval interval_sin(struct arena *arena, interval a);
interval interval_cos(struct arena *arena, interval a);
/* The two ends of an interval, each as an interval of its own. */
interval interval_end(struct arena *arena, const struct bound *end);

unsigned interval_signs(interval a);
/* 1 or -1 if every member has that sign; else 0. */
int interval_sign(interval a);
bool interval_is_point(interval a);
/* Every member has 2^bottom <= |member| < 2^top. Zero and infinity give exponents far beyond any limit in use. */
long interval_top(interval a);
long interval_bottom(interval a);
/* Whether the width is below 2^-bits of every member. */
bool interval_is_narrow(struct arena *arena, interval a, long bits);
/* An upper bound on every |member|. */
double interval_magnitude(interval a);

/* The double nearest to the members next to an end. `inward` is +1 for a lower end and -1 for an upper one. */
double interval_end_nearest(struct arena *arena, const struct bound *end, int inward);

/* Doubles that every format rounds as it rounds the least and the greatest members. They are rounded to odd, and
 * held between 2^-PROXY_EXPONENT and 2^PROXY_EXPONENT. */
enum { PROXY_EXPONENT = 600 };
double interval_proxy_lo(interval a);
double interval_proxy_hi(interval a);

#endif
