#include "numerics/exact/interval.h"

#include "numerics/exact/doubles.h"

#include <math.h>

static const long far_exponent = 1L << 40;

struct interval *interval_new(struct arena *arena)
{
    struct interval *const result = arena_bytes(arena, sizeof *result);
    arena_real(arena, result->lo.value, arena->precision);
    arena_real(arena, result->hi.value, arena->precision);
    result->lo.open = result->hi.open = false;
    return result;
}

interval interval_between(struct arena *arena, double lo, double hi)
{
    struct interval *const result = interval_new(arena);
    result->lo.open = mpfr_set_d(result->lo.value, lo, MPFR_RNDD) || isinf(lo);
    result->hi.open = mpfr_set_d(result->hi.value, hi, MPFR_RNDU) || isinf(hi);
    return result;
}

interval interval_of(struct arena *arena, double value)
{
    return interval_between(arena, value, value);
}

/* Completes the enclosure of one real, whose lower end was just rounded down. */
static interval around(struct interval *result, int inexact)
{
    mpfr_set(result->hi.value, result->lo.value, MPFR_RNDU);
    if (inexact)
        mpfr_nextabove(result->hi.value);
    result->lo.open = result->hi.open = inexact;
    return result;
}

interval interval_of_rational(struct arena *arena, mpq_srcptr value)
{
    struct interval *const result = interval_new(arena);
    const mp_bitcnt_t twos = mpz_scan1(mpq_denref(value), 0);
    const bool dyadic = twos + 1 == mpz_sizeinbase(mpq_denref(value), 2);
    if (dyadic)
        return around(result, mpfr_set_z_2exp(result->lo.value, mpq_numref(value), -(mpfr_exp_t)twos, MPFR_RNDD));
    return around(result, mpfr_set_q(result->lo.value, value, MPFR_RNDD));
}

interval interval_pi(struct arena *arena)
{
    struct interval *const result = interval_new(arena);
    return around(result, mpfr_const_pi(result->lo.value, MPFR_RNDD));
}

static void map_end(struct bound *out, real_function *function, const struct bound *in, mpfr_rnd_t direction)
{
    out->open = function(out->value, in->value, direction) || in->open;
}

static interval map_ends(struct arena *arena, real_function *function, const struct bound *lo, const struct bound *hi)
{
    struct interval *const result = interval_new(arena);
    if (!lo->open && mpfr_equal_p(lo->value, hi->value))
        return around(result, function(result->lo.value, lo->value, MPFR_RNDD));
    map_end(&result->lo, function, lo, MPFR_RNDD);
    map_end(&result->hi, function, hi, MPFR_RNDU);
    return result;
}

interval interval_increasing(struct arena *arena, real_function *function, interval a)
{
    return map_ends(arena, function, &a->lo, &a->hi);
}

interval interval_decreasing(struct arena *arena, real_function *function, interval a)
{
    return map_ends(arena, function, &a->hi, &a->lo);
}

interval interval_end(struct arena *arena, const struct bound *end)
{
    struct interval *const result = interval_new(arena);
    return around(result, mpfr_set(result->lo.value, end->value, MPFR_RNDD));
}

interval interval_negate(struct arena *arena, interval a)
{
    return interval_decreasing(arena, mpfr_neg, a);
}

static void add_into(struct interval *sum, interval a, interval b)
{
    sum->lo.open = mpfr_add(sum->lo.value, a->lo.value, b->lo.value, MPFR_RNDD) || a->lo.open || b->lo.open;
    sum->hi.open = mpfr_add(sum->hi.value, a->hi.value, b->hi.value, MPFR_RNDU) || a->hi.open || b->hi.open;
}

interval interval_add(struct arena *arena, interval a, interval b)
{
    struct interval *const result = interval_new(arena);
    add_into(result, a, b);
    return result;
}

interval interval_subtract(struct arena *arena, interval a, interval b)
{
    struct interval *const result = interval_new(arena);
    result->lo.open = mpfr_sub(result->lo.value, a->lo.value, b->hi.value, MPFR_RNDD) || a->lo.open || b->hi.open;
    result->hi.open = mpfr_sub(result->hi.value, a->hi.value, b->lo.value, MPFR_RNDU) || a->hi.open || b->lo.open;
    return result;
}

static int sign_of(const struct bound *end)
{
    if (mpfr_zero_p(end->value))
        return 0;
    return mpfr_signbit(end->value) ? -1 : 1;
}

static bool is_closed_zero(const struct bound *end)
{
    return sign_of(end) == 0 && !end->open;
}

static void multiply_ends(struct bound *out, const struct bound *a, const struct bound *b, mpfr_rnd_t direction)
{
    if (sign_of(a) == 0 || sign_of(b) == 0) { /* an infinite end is never reached, so 0 * inf is 0 */
        mpfr_set_zero(out->value, 1);
        out->open = !is_closed_zero(a) && !is_closed_zero(b);
    } else {
        out->open = mpfr_mul(out->value, a->value, b->value, direction) || a->open || b->open;
    }
}

static bool straddles_zero(interval a)
{
    return sign_of(&a->lo) < 0 && sign_of(&a->hi) > 0;
}

static void multiply_into(struct interval *product, interval a, interval b)
{
    if (sign_of(&a->lo) >= 0) {
        multiply_ends(&product->lo, sign_of(&b->lo) < 0 ? &a->hi : &a->lo, &b->lo, MPFR_RNDD);
        multiply_ends(&product->hi, sign_of(&b->hi) > 0 ? &a->hi : &a->lo, &b->hi, MPFR_RNDU);
    } else if (sign_of(&a->hi) <= 0) {
        multiply_ends(&product->lo, sign_of(&b->hi) > 0 ? &a->lo : &a->hi, &b->hi, MPFR_RNDD);
        multiply_ends(&product->hi, sign_of(&b->lo) < 0 ? &a->lo : &a->hi, &b->lo, MPFR_RNDU);
    } else if (!straddles_zero(b)) {
        multiply_into(product, b, a);
    } else {
        /* The largest magnitudes bound both ends. It is wider than need be, where no sign is known anyway. */
        mpfr_mul(product->hi.value, mpfr_cmpabs(a->lo.value, a->hi.value) > 0 ? a->lo.value : a->hi.value,
                 mpfr_cmpabs(b->lo.value, b->hi.value) > 0 ? b->lo.value : b->hi.value, MPFR_RNDA);
        mpfr_abs(product->hi.value, product->hi.value, MPFR_RNDU);
        mpfr_neg(product->lo.value, product->hi.value, MPFR_RNDD);
        product->lo.open = product->hi.open = mpfr_inf_p(product->hi.value);
    }
}

interval interval_multiply(struct arena *arena, interval a, interval b)
{
    struct interval *const result = interval_new(arena);
    multiply_into(result, a, b);
    return result;
}

void interval_add_product(struct interval *sum, interval a, interval b, struct interval *scratch)
{
    multiply_into(scratch, a, b);
    add_into(sum, sum, scratch);
}

static void divide_by_end(struct bound *out, unsigned long numerator, const struct bound *in, mpfr_rnd_t direction)
{
    out->open = true;
    if (sign_of(in) == 0)
        mpfr_set_inf(out->value, direction == MPFR_RNDU ? 1 : -1);
    else
        out->open = mpfr_ui_div(out->value, numerator, in->value, direction) || in->open;
}

interval interval_reciprocal_times(struct arena *arena, interval a, unsigned long numerator)
{
    if (interval_signs(a) & MAY_BE_ZERO)
        return interval_between(arena, -INFINITY, INFINITY);
    struct interval *const result = interval_new(arena);
    divide_by_end(&result->lo, numerator, &a->hi, MPFR_RNDD);
    divide_by_end(&result->hi, numerator, &a->lo, MPFR_RNDU);
    return result;
}

interval interval_invert(struct arena *arena, interval a)
{
    return interval_reciprocal_times(arena, a, 1);
}

interval interval_divide(struct arena *arena, interval a, interval b)
{
    return interval_multiply(arena, a, interval_invert(arena, b));
}

interval interval_power(struct arena *arena, interval base, long exponent)
{
    struct interval *const result = interval_new(arena);
    mpfr_pow_si(result->lo.value, exponent < 0 ? base->hi.value : base->lo.value, exponent, MPFR_RNDD);
    mpfr_pow_si(result->hi.value, exponent < 0 ? base->lo.value : base->hi.value, exponent, MPFR_RNDU);
    return result;
}

interval interval_hull(struct arena *arena, interval a, interval b)
{
    struct interval *const result = interval_new(arena);
    const int lo = mpfr_cmp(a->lo.value, b->lo.value), hi = mpfr_cmp(a->hi.value, b->hi.value);
    map_end(&result->lo, mpfr_set, lo < 0 || (lo == 0 && !a->lo.open) ? &a->lo : &b->lo, MPFR_RNDD);
    map_end(&result->hi, mpfr_set, hi > 0 || (hi == 0 && !a->hi.open) ? &a->hi : &b->hi, MPFR_RNDU);
    return result;
}

/* sin or cos, whose derivative is `direction` times the other. Less than pi holds at most one turning point. */
static interval wave(struct arena *arena, real_function *function, real_function *other, int direction, interval a)
{
    enum { LARGEST_REDUCED_EXPONENT = 1100 }; /* beyond the doubles, where reducing by pi would take ever longer */
    if (interval_top(a) > LARGEST_REDUCED_EXPONENT || interval_magnitude(interval_subtract(arena, a, a)) >= 3)
        return interval_between(arena, -1, 1);
    if (interval_is_point(a))
        return interval_increasing(arena, function, a);
    const interval lo = interval_end(arena, &a->lo), hi = interval_end(arena, &a->hi);
    const int first_slope = direction * interval_sign(interval_increasing(arena, other, lo)),
              last_slope = direction * interval_sign(interval_increasing(arena, other, hi));
    if (first_slope >= 0 && last_slope >= 0)
        return interval_increasing(arena, function, a);
    if (first_slope <= 0 && last_slope <= 0)
        return interval_decreasing(arena, function, a);
    const interval ends =
        interval_hull(arena, interval_increasing(arena, function, lo), interval_increasing(arena, function, hi));
    return interval_hull(arena, ends, interval_of(arena, first_slope));
}

interval interval_sin(struct arena *arena, interval a)
{
    return wave(arena, mpfr_sin, mpfr_cos, 1, a);
}

interval interval_cos(struct arena *arena, interval a)
{
    return wave(arena, mpfr_cos, mpfr_sin, -1, a);
}

interval interval_abs(struct arena *arena, interval a)
{
    if (sign_of(&a->lo) >= 0)
        return a;
    if (sign_of(&a->hi) <= 0)
        return interval_negate(arena, a);
    struct interval *const result = interval_new(arena);
    mpfr_abs(result->hi.value, mpfr_cmpabs(a->lo.value, a->hi.value) > 0 ? a->lo.value : a->hi.value, MPFR_RNDU);
    return result;
}

unsigned interval_signs(interval a)
{
    const bool zero = straddles_zero(a) || is_closed_zero(&a->lo) || is_closed_zero(&a->hi);
    return (sign_of(&a->lo) < 0 ? MAY_BE_NEGATIVE : 0U) | (zero ? MAY_BE_ZERO : 0U) |
           (sign_of(&a->hi) > 0 ? MAY_BE_POSITIVE : 0U);
}

int interval_sign(interval a)
{
    const unsigned signs = interval_signs(a);
    return (signs == MAY_BE_POSITIVE) - (signs == MAY_BE_NEGATIVE);
}

bool interval_is_point(interval a)
{
    return mpfr_equal_p(a->lo.value, a->hi.value);
}

static long exponent_above(const struct bound *end)
{
    if (!mpfr_regular_p(end->value))
        return mpfr_zero_p(end->value) ? -far_exponent : far_exponent;
    const long exponent = mpfr_get_exp(end->value);
    if (exponent < -far_exponent)
        return -far_exponent;
    return exponent > far_exponent ? far_exponent : exponent;
}

long interval_top(interval a)
{
    const long lo = exponent_above(&a->lo), hi = exponent_above(&a->hi);
    return lo > hi ? lo : hi;
}

long interval_bottom(interval a)
{
    const long lo = exponent_above(&a->lo), hi = exponent_above(&a->hi);
    return straddles_zero(a) ? -far_exponent - 1 : (lo < hi ? lo : hi) - 1;
}

bool interval_is_narrow(struct arena *arena, interval a, long bits)
{
    return interval_is_point(a) || interval_top(interval_subtract(arena, a, a)) + bits <= interval_bottom(a);
}

double interval_magnitude(interval a)
{
    return fmax(fabs(mpfr_get_d(a->lo.value, MPFR_RNDA)), fabs(mpfr_get_d(a->hi.value, MPFR_RNDA)));
}

/* An open end steps inward by a quarter of its last place, which passes no double and no midpoint of two. */
double interval_end_nearest(struct arena *arena, const struct bound *end, int inward)
{
    if (mpfr_zero_p(end->value))
        return end->open ? inward * 0.0 : 0;
    mpfr_t inside;
    arena_real(arena, inside, arena->precision + 2);
    mpfr_set(inside, end->value, MPFR_RNDN);
    if (end->open)
        inward > 0 ? mpfr_nextabove(inside) : mpfr_nextbelow(inside);
    return mpfr_get_d(inside, MPFR_RNDN);
}

static double proxy_of(const struct bound *end, int inward)
{
    if (is_closed_zero(end))
        return 0;
    const int sign = sign_of(end) ? sign_of(end) : inward;
    const long exponent = exponent_above(end);
    if (exponent > PROXY_EXPONENT || exponent <= -PROXY_EXPONENT)
        return sign * power_of_two(exponent > 0 ? PROXY_EXPONENT : -PROXY_EXPONENT);
    const double truncated = mpfr_get_d(end->value, MPFR_RNDZ);
    const bool exact = mpfr_cmp_d(end->value, truncated) == 0;
    if (exact && !end->open)
        return truncated;
    return with_odd_last_bit(exact && sign != inward ? next_toward_zero(truncated) : truncated);
}

double interval_proxy_lo(interval a)
{
    return proxy_of(&a->lo, 1);
}

double interval_proxy_hi(interval a)
{
    return proxy_of(&a->hi, -1);
}
