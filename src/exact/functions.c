#include "exact/functions.h"

#include <math.h>
#include <stdlib.h>

enum {
    RANGE_NEGLIGIBLE_BITS = 20, /* on a range, enclosures need only give signs and sizes */
    MAX_ROOT = 1024,
};

static struct enclosure plus(const struct domain *domain, double constant, struct enclosure a)
{
    return enclosure_tidy(domain, enclosure_add(domain, enclosure_of_double(domain, constant), a));
}

static struct enclosure times(const struct domain *domain, double constant, struct enclosure a)
{
    return enclosure_multiply(domain, enclosure_of_double(domain, constant), a);
}

const struct decay *decay_of(const struct domain *domain, struct enclosure w)
{
    struct arena *const arena = domain->arena;
    const interval range = enclosure_range(domain, w);
    if (interval_bottom(range) < LARGE_EXPONENT)
        return NULL;
    struct decay *const decay = arena_bytes(arena, sizeof *decay);
    decay->magnitude = interval_signs(range) == MAY_BE_NEGATIVE ? enclosure_negate(domain, w) : w;
    decay->value = interval_increasing(arena, mpfr_exp, interval_negate(arena, interval_abs(arena, range)));
    return decay;
}

interval interval_sigmoid(struct arena *arena, interval a)
{
    const interval e = interval_increasing(arena, mpfr_exp, interval_negate(arena, a));
    return interval_invert(arena, interval_add(arena, interval_of(arena, 1), e));
}

interval interval_erf_scale(struct arena *arena)
{
    return interval_divide(arena, interval_of(arena, 2), interval_increasing(arena, mpfr_sqrt, interval_pi(arena)));
}

/* erfc|a| = exp(-a^2) / (sqrt(pi) t), where t = |a| + (1/2)/(|a| + (2/2)/(|a| + (3/2)/...)) (DLMF 7.9.2). Every
 * remainder of the fraction exceeds |a|, so any number of terms gives an enclosure; the count only sets its width. */
static struct enclosure erfc_of_large(const struct domain *domain, interval a, const struct decay *decay)
{
    enum { RANGE_TERMS = 3, MOST_TERMS = 2000 };
    struct arena *const arena = domain->arena;
    const interval size = interval_abs(arena, a);
    const long bits = arena->precision, exponent = interval_bottom(size),
               root = exponent < 32 ? (bits / 4 >> exponent) + 1 : 0;
    const long terms = domain->x ? RANGE_TERMS : root * root + bits / (2 * exponent + 2) + 1;
    if (terms > MOST_TERMS)
        return enclosure_of_interval(interval_decreasing(arena, mpfr_erfc, size));
    interval t = interval_add(arena, size, interval_between(arena, 0, INFINITY));
    for (long k = terms; k > 0; k--)
        t = interval_add(arena, size, interval_divide(arena, interval_of(arena, (double)k / 2), t));
    const interval tail = interval_divide(arena, interval_erf_scale(arena), interval_add(arena, t, t));
    return (struct enclosure){.tail = tail, .scale = {{decay, 1}}};
}

/* sigmoid(-power * |w|) */
static struct enclosure sigmoid_tail(const struct domain *domain, const struct decay *decay, int power)
{
    const struct enclosure e = enclosure_of_decay(domain, decay, power);
    return enclosure_divide(domain, e, plus(domain, 1, e));
}

/* At a large argument: the limit, plus a term in the decay. */
static struct enclosure at_large(const struct domain *domain, enum op op, interval a, const struct decay *decay)
{
    const int sign = interval_signs(a) == MAY_BE_POSITIVE ? 1 : -1;
    switch (op) {
    case OP_EXP:
        return enclosure_of_decay(domain, decay, -sign);
    case OP_EXPM1:
        return plus(domain, -1, enclosure_of_decay(domain, decay, -sign));
    case OP_SIGMOID:
        return plus(domain, sign > 0, times(domain, -sign, sigmoid_tail(domain, decay, 1)));
    case OP_TANH:
        return plus(domain, sign, times(domain, -2 * sign, sigmoid_tail(domain, decay, 2)));
    case OP_SINH:
        return times(
            domain, 0.5 * sign,
            enclosure_subtract(domain, enclosure_of_decay(domain, decay, -1), enclosure_of_decay(domain, decay, 1)));
    case OP_COSH:
        return times(
            domain, 0.5,
            enclosure_add(domain, enclosure_of_decay(domain, decay, -1), enclosure_of_decay(domain, decay, 1)));
    case OP_ERF:
        return plus(domain, sign, times(domain, -sign, erfc_of_large(domain, a, decay)));
    default:
        return plus(domain, 1 - sign, times(domain, sign, erfc_of_large(domain, a, decay)));
    }
}

static bool is_decayed(const struct domain *domain, const struct enclosure *a, interval range)
{
    return enclosure_has_scale(a) && !enclosure_has_head(a) &&
           interval_top(range) < -(domain->x ? RANGE_NEGLIGIBLE_BITS : domain->arena->precision);
}

/* f(a) at the scale of a, for any f with |f(a)/a - 1| <= |a|. */
static struct enclosure nearly(const struct domain *domain, struct enclosure a, interval range)
{
    struct arena *const arena = domain->arena;
    const interval spread = interval_hull(arena, range, interval_negate(arena, range));
    a.tail = interval_multiply(arena, a.tail, interval_add(arena, interval_of(arena, 1), spread));
    return a;
}

/* For expm1, log1p, tanh and sinh, which are close to the identity near zero. */
static struct enclosure near_identity(const struct domain *domain, real_function *function, struct enclosure a,
                                      interval range)
{
    struct arena *const arena = domain->arena;
    if (is_decayed(domain, &a, range))
        return nearly(domain, a, range);
    const bool one_sign = interval_bottom(range) > -PROXY_EXPONENT;
    if (!domain->x || !enclosure_has_head(&a) || !one_sign || interval_top(range) > -SMALL_BITS)
        return enclosure_of_interval(interval_increasing(arena, function, range));
    /* f(a) - a is monotonic on each side of zero, so its ends bound it. */
    const interval lo = interval_end(arena, &range->lo), hi = interval_end(arena, &range->hi);
    const interval excess = interval_hull(arena, interval_subtract(arena, interval_increasing(arena, function, lo), lo),
                                          interval_subtract(arena, interval_increasing(arena, function, hi), hi));
    return enclosure_add(domain, a, enclosure_of_interval(excess));
}

static enum standing standing_where(unsigned signs, unsigned allowed)
{
    return !(signs & ~allowed) ? VALUE_KNOWN : signs & allowed ? VALUE_UNKNOWN : VALUE_UNDEFINED;
}

/* For a > 0. */
static struct enclosure logarithm(const struct domain *domain, struct enclosure a)
{
    if (enclosure_has_scale(&a) && !enclosure_has_head(&a) && interval_signs(a.tail) == MAY_BE_POSITIVE) {
        struct enclosure sum = enclosure_of_interval(interval_increasing(domain->arena, mpfr_log, a.tail));
        for (int k = 0; k < SCALE_FACTORS; k++)
            if (a.scale[k].power)
                sum = enclosure_add(domain, sum, decay_logarithm(domain, a.scale[k]));
        return sum;
    }
    const struct enclosure excess = plus(domain, -1, a);
    const interval excess_range = enclosure_range(domain, excess);
    if (interval_top(excess_range) < 0)
        return near_identity(domain, mpfr_log1p, excess, excess_range);
    return enclosure_of_interval(interval_increasing(domain->arena, mpfr_log, enclosure_range(domain, a)));
}

/* Whether a >= 0 is a rational with a rational root of this degree. */
static bool exact_root(const struct domain *domain, struct enclosure a, unsigned long degree, struct enclosure *root)
{
    *root = (struct enclosure){0};
    if (!enclosure_is_rational(&a))
        return false;
    if (!a.head[0])
        return true;
    mpq_ptr value = arena_rational(domain->arena);
    root->head[0] = value;
    return mpz_root(mpq_denref(value), mpq_denref(a.head[0]), degree) &&
           mpz_root(mpq_numref(value), mpq_numref(a.head[0]), degree);
}

/* sqrt(a) = q + (a - q^2)/(sqrt(a) + q), which keeps the limit q = |c x| of sqrt(c^2 x^2 + ...) apart. */
static struct enclosure square_root(const struct domain *domain, struct enclosure a, interval range)
{
    struct enclosure root;
    if (exact_root(domain, a, 2, &root))
        return root;
    const struct enclosure plain = enclosure_of_interval(interval_increasing(domain->arena, mpfr_sqrt, range));
    const struct enclosure square = domain->x ? enclosure_leading_term(domain, a) : plain;
    if (!square.head[2] || !exact_root(domain, enclosure_of_rational(square.head[2]), 2, &root))
        return plain;
    struct enclosure q = {.head = {NULL, root.head[0]}};
    if (interval_signs(domain->x) == MAY_BE_NEGATIVE)
        q = enclosure_negate(domain, q);
    const interval sum = enclosure_range(domain, enclosure_add(domain, plain, q));
    const interval excess = enclosure_range(domain, enclosure_subtract(domain, a, square));
    return enclosure_add(domain, q, enclosure_of_interval(interval_divide(domain->arena, excess, sum)));
}

/* For a within the function's domain. */
static struct enclosure smooth(const struct domain *domain, enum op op, struct enclosure a, interval range)
{
    struct arena *const arena = domain->arena;
    switch (op) {
    case OP_EXP:
        if (is_decayed(domain, &a, range))
            return plus(domain, 1, nearly(domain, a, range));
        return enclosure_of_interval(interval_increasing(arena, mpfr_exp, range));
    case OP_EXPM1:
        return near_identity(domain, mpfr_expm1, a, range);
    case OP_LOG:
        return logarithm(domain, a);
    case OP_LOG1P:
        if (interval_top(range) < 0)
            return near_identity(domain, mpfr_log1p, a, range);
        return logarithm(domain, plus(domain, 1, a));
    case OP_LOG2:
        return enclosure_of_interval(interval_increasing(arena, mpfr_log2, range));
    case OP_SQRT:
        return square_root(domain, a, range);
    case OP_TANH:
        return near_identity(domain, mpfr_tanh, a, range);
    case OP_SINH:
        return near_identity(domain, mpfr_sinh, a, range);
    case OP_COSH:
        return enclosure_of_interval(interval_increasing(arena, mpfr_cosh, interval_abs(arena, range)));
    case OP_ERF:
        if (is_decayed(domain, &a, range))
            return enclosure_multiply(domain, enclosure_of_interval(interval_erf_scale(arena)),
                                      nearly(domain, a, range));
        return enclosure_of_interval(interval_increasing(arena, mpfr_erf, range));
    case OP_ERFC: /* MPFR's erf is much the quicker of the two, and below 4 the subtraction loses under 26 bits. */
        if (interval_top(range) > 2)
            return enclosure_of_interval(interval_decreasing(arena, mpfr_erfc, range));
        return plus(domain, 1,
                    enclosure_of_interval(interval_negate(arena, interval_increasing(arena, mpfr_erf, range))));
    default:
        return enclosure_of_interval(interval_sigmoid(arena, range));
    }
}

enum standing enclose_function(const struct domain *domain, enum op op, struct enclosure a, const struct decay *decay,
                               struct enclosure *result)
{
    enum standing standing = VALUE_KNOWN;
    if (op == OP_LOG || op == OP_LOG2 || op == OP_LOG1P)
        standing = standing_where(enclosure_signs(domain, op == OP_LOG1P ? plus(domain, 1, a) : a), MAY_BE_POSITIVE);
    else if (op == OP_SQRT)
        standing = standing_where(enclosure_signs(domain, a), MAY_BE_ZERO | MAY_BE_POSITIVE);
    if (standing != VALUE_KNOWN)
        return standing;
    const interval range = enclosure_range(domain, a);
    const bool large = decay && !(interval_signs(range) & MAY_BE_ZERO);
    *result = large ? at_large(domain, op, range, decay) : smooth(domain, op, a, range);
    return VALUE_KNOWN;
}

enum standing enclose_quotient(const struct domain *domain, struct enclosure a, struct enclosure b,
                               struct enclosure *result)
{
    const enum standing standing = standing_where(enclosure_signs(domain, b), MAY_BE_NEGATIVE | MAY_BE_POSITIVE);
    if (standing == VALUE_KNOWN)
        *result = enclosure_divide(domain, a, b);
    return standing;
}

static enum standing integer_power(const struct domain *domain, struct enclosure base, long exponent,
                                   struct enclosure *result)
{
    const struct enclosure one = enclosure_of_double(domain, 1);
    *result = one;
    for (long left = labs(exponent); left > 0; left /= 2) {
        if (left % 2)
            *result = enclosure_tidy(domain, enclosure_multiply(domain, *result, base));
        if (left > 1)
            base = enclosure_tidy(domain, enclosure_multiply(domain, base, base));
    }
    return exponent < 0 ? enclose_quotient(domain, one, *result, result) : VALUE_KNOWN;
}

static bool holds_no_integer(const struct domain *domain, struct enclosure a)
{
    struct enclosure whole;
    return enclose_step(domain, OP_FLOOR, NULL, a, &whole) == VALUE_KNOWN &&
           enclosure_signs(domain, enclosure_subtract(domain, a, whole)) == MAY_BE_POSITIVE;
}

enum standing enclose_power(const struct domain *domain, struct enclosure base, struct enclosure exponent,
                            struct enclosure *result)
{
    if (enclosure_is_rational(&exponent) && !exponent.head[0])
        return integer_power(domain, base, 0, result);
    mpq_srcptr ratio = enclosure_is_rational(&exponent) ? exponent.head[0] : NULL;
    const bool whole = ratio && mpz_cmp_ui(mpq_denref(ratio), 1) == 0;
    const bool modest = ratio && mpz_fits_sint_p(mpq_numref(ratio)) && mpz_cmp_ui(mpq_denref(ratio), MAX_ROOT) <= 0;
    if (whole && modest)
        return integer_power(domain, base, mpz_get_si(mpq_numref(ratio)), result);

    const unsigned signs = enclosure_signs(domain, base);
    if (signs == MAY_BE_ZERO) {
        *result = (struct enclosure){0};
        const unsigned exponent_signs = enclosure_signs(domain, exponent);
        return exponent_signs & MAY_BE_ZERO ? VALUE_UNKNOWN : standing_where(exponent_signs, MAY_BE_POSITIVE);
    }
    if (signs == MAY_BE_NEGATIVE && whole) {
        const enum standing standing = enclose_power(domain, enclosure_negate(domain, base), exponent, result);
        if (standing == VALUE_KNOWN && mpz_odd_p(mpq_numref(ratio)))
            *result = enclosure_negate(domain, *result);
        return standing;
    }
    if (signs != MAY_BE_POSITIVE)
        return signs == MAY_BE_NEGATIVE && holds_no_integer(domain, exponent) ? VALUE_UNDEFINED : VALUE_UNKNOWN;

    struct enclosure root;
    if (modest && exact_root(domain, base, mpz_get_ui(mpq_denref(ratio)), &root))
        return integer_power(domain, root, mpz_get_si(mpq_numref(ratio)), result);
    return enclose_function(domain, OP_EXP, enclosure_multiply(domain, exponent, logarithm(domain, base)), NULL,
                            result);
}

/* An open end steps inward by a quarter of its last place, which passes no integer or half that matters. */
static void round_end(struct arena *arena, mpfr_ptr out, const struct bound *end, bool lower, enum op op)
{
    arena_real(arena, out, arena->precision + 2);
    mpfr_set(out, end->value, MPFR_RNDN);
    if (end->open)
        lower ? mpfr_nextabove(out) : mpfr_nextbelow(out);
    const bool just_below_zero = mpfr_zero_p(out) && mpfr_sgn(end->value) < 0;
    mpfr_rint(out, just_below_zero ? end->value : out, op == OP_FLOOR ? MPFR_RNDD : MPFR_RNDN);
}

enum standing enclose_step(const struct domain *domain, enum op op, const struct format *format, struct enclosure a,
                           struct enclosure *result)
{
    const interval range = enclosure_range(domain, a);
    if (op == OP_CAST) {
        const double lo = interval_proxy_lo(range), hi = interval_proxy_hi(range);
        const double value = format_round(format, lo), other = format_round(format, hi);
        if (!isfinite(value) && !isfinite(other) && (lo < 0) == (hi < 0))
            return VALUE_UNDEFINED;
        if (value != other)
            return VALUE_UNKNOWN;
        *result = enclosure_of_double(domain, value);
        return VALUE_KNOWN;
    }
    mpfr_t lo, hi;
    round_end(domain->arena, lo, &range->lo, true, op);
    round_end(domain->arena, hi, &range->hi, false, op);
    if (!mpfr_equal_p(lo, hi))
        return VALUE_UNKNOWN;
    struct bound value = {.open = false};
    value.value[0] = lo[0];
    *result = enclosure_of_interval(interval_end(domain->arena, &value));
    return VALUE_KNOWN;
}
