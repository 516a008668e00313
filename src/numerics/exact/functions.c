/* The smooth functions of one argument. */
#include "numerics/exact/functions.h"

#include <math.h>

enum { RANGE_NEGLIGIBLE_BITS = 20 }; /* on a range, enclosures need only give signs and sizes */

static struct enclosure plus(const struct domain *domain, double constant, struct enclosure a)
{
    return enclosure_tidy(domain, enclosure_add(domain, enclosure_of_double(domain, constant), a));
}

static struct enclosure times(const struct domain *domain, double constant, struct enclosure a)
{
    return enclosure_multiply(domain, enclosure_of_double(domain, constant), a);
}

const struct small_exp *small_exp_of(const struct domain *domain, struct enclosure w)
{
    struct arena *const arena = domain->arena;
    const interval range = enclosure_range(domain, w);
    if (interval_bottom(range) < LARGE_EXPONENT)
        return NULL;
    struct small_exp *const small_exp = arena_bytes(arena, sizeof *small_exp);
    small_exp->magnitude = interval_signs(range) == MAY_BE_NEGATIVE ? enclosure_negate(domain, w) : w;
    small_exp->value = interval_increasing(arena, mpfr_exp, interval_negate(arena, interval_abs(arena, range)));
    return small_exp;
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

/* erfc(a) exp(a^2) = 1/(sqrt(pi) t), where t = a + (1/2)/(a + (2/2)/(a + (3/2)/...)) (DLMF 7.9.2). For a positive a,
 * every remainder of the fraction exceeds a, so any number of terms gives an enclosure; the count only sets its width.
 * With 2a in every second place, the numerators are whole. */
static interval scaled_erfc(struct arena *arena, interval a, long terms)
{
    const interval addend[] = {a, interval_add(arena, a, a)};
    interval t = interval_add(arena, addend[terms % 2], interval_between(arena, 0, INFINITY));
    for (long k = terms; k > 0; k--)
        t = interval_add(arena, addend[(k - 1) % 2], interval_reciprocal_times(arena, t, (unsigned long)k));
    return interval_divide(arena, interval_erf_scale(arena), interval_add(arena, t, t));
}

/* As many as the arena's precision needs, for a >= 4; 0 if MPFR's own erfc is then the quicker. */
static long scaled_erfc_terms(const struct arena *arena, interval a)
{
    enum { MOST_TERMS = 2000 };
    const long bits = arena->precision, exponent = interval_bottom(a),
               root = exponent < 32 ? (bits / 4 >> exponent) + 1 : 0;
    const long terms = root * root + bits / (2 * exponent + 2) + 1;
    return terms > MOST_TERMS ? 0 : terms;
}

static struct enclosure erfc_of_large(const struct domain *domain, interval a, const struct small_exp *small_exp)
{
    enum { RANGE_TERMS = 3 };
    struct arena *const arena = domain->arena;
    const interval size = interval_abs(arena, a);
    const long terms = domain->x ? RANGE_TERMS : scaled_erfc_terms(arena, size);
    if (!terms)
        return enclosure_of_interval(interval_decreasing(arena, mpfr_erfc, size));
    return (struct enclosure){.tail = scaled_erfc(arena, size, terms), .scale = {{small_exp, 1}}};
}

/* sigmoid(-power * |w|) */
static struct enclosure sigmoid_tail(const struct domain *domain, const struct small_exp *small_exp, int power)
{
    const struct enclosure e = enclosure_of_small_exp(domain, small_exp, power);
    return enclosure_divide(domain, e, plus(domain, 1, e));
}

/* An argument so large that its function is a limit plus a term in the small exponential. */
struct large {
    int sign;
    interval range;
    const struct small_exp *small_exp;
};

static struct enclosure exp_far(const struct domain *domain, struct large a)
{
    return enclosure_of_small_exp(domain, a.small_exp, -a.sign);
}

static struct enclosure expm1_far(const struct domain *domain, struct large a)
{
    return plus(domain, -1, exp_far(domain, a));
}

static struct enclosure sigmoid_far(const struct domain *domain, struct large a)
{
    return plus(domain, a.sign > 0, times(domain, -a.sign, sigmoid_tail(domain, a.small_exp, 1)));
}

static struct enclosure tanh_far(const struct domain *domain, struct large a)
{
    return plus(domain, a.sign, times(domain, -2 * a.sign, sigmoid_tail(domain, a.small_exp, 2)));
}

static struct enclosure sinh_far(const struct domain *domain, struct large a)
{
    const struct enclosure large = enclosure_of_small_exp(domain, a.small_exp, -1);
    return times(domain, 0.5 * a.sign,
                 enclosure_subtract(domain, large, enclosure_of_small_exp(domain, a.small_exp, 1)));
}

static struct enclosure cosh_far(const struct domain *domain, struct large a)
{
    const struct enclosure large = enclosure_of_small_exp(domain, a.small_exp, -1);
    return times(domain, 0.5, enclosure_add(domain, large, enclosure_of_small_exp(domain, a.small_exp, 1)));
}

static struct enclosure erf_far(const struct domain *domain, struct large a)
{
    return plus(domain, a.sign, times(domain, -a.sign, erfc_of_large(domain, a.range, a.small_exp)));
}

static struct enclosure erfc_far(const struct domain *domain, struct large a)
{
    return plus(domain, 1 - a.sign, times(domain, a.sign, erfc_of_large(domain, a.range, a.small_exp)));
}

static bool is_small_exp(const struct domain *domain, const struct enclosure *a, interval range)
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

/* For expm1, log1p, tanh, sinh, atan and, below 1, sin, which are close to the identity near zero. */
static struct enclosure near_identity(const struct domain *domain, real_function *function, struct enclosure a,
                                      interval range)
{
    struct arena *const arena = domain->arena;
    if (is_small_exp(domain, &a, range))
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

static struct enclosure log_of(const struct domain *domain, struct enclosure a, interval range)
{
    if (enclosure_has_scale(&a) && !enclosure_has_head(&a) && interval_signs(a.tail) == MAY_BE_POSITIVE) {
        struct enclosure sum = enclosure_of_interval(interval_increasing(domain->arena, mpfr_log, a.tail));
        for (int k = 0; k < SCALE_FACTORS; k++)
            if (a.scale[k].power)
                sum = enclosure_add(domain, sum, small_exp_logarithm(domain, a.scale[k]));
        return sum;
    }
    const struct enclosure excess = plus(domain, -1, a);
    const interval excess_range = enclosure_range(domain, excess);
    if (interval_top(excess_range) < 0)
        return near_identity(domain, mpfr_log1p, excess, excess_range);
    return enclosure_of_interval(interval_increasing(domain->arena, mpfr_log, range));
}

/* sqrt(a) = q + (a - q^2)/(sqrt(a) + q), which keeps the limit q = |c x| of sqrt(c^2 x^2 + ...) apart. */
static struct enclosure sqrt_of(const struct domain *domain, struct enclosure a, interval range)
{
    struct enclosure root;
    if (enclose_exact_root(domain, a, 2, &root))
        return root;
    const struct enclosure plain = enclosure_of_interval(interval_increasing(domain->arena, mpfr_sqrt, range));
    const struct enclosure square = domain->x ? enclosure_leading_term(domain, a) : plain;
    if (!square.head[2] || !enclose_exact_root(domain, enclosure_of_rational(square.head[2]), 2, &root))
        return plain;
    struct enclosure q = {.head = {NULL, root.head[0]}};
    if (interval_signs(domain->x) == MAY_BE_NEGATIVE)
        q = enclosure_negate(domain, q);
    const interval sum = enclosure_range(domain, enclosure_add(domain, plain, q));
    const interval excess = enclosure_range(domain, enclosure_subtract(domain, a, square));
    return enclosure_add(domain, q, enclosure_of_interval(interval_divide(domain->arena, excess, sum)));
}

static struct enclosure exp_of(const struct domain *domain, struct enclosure a, interval range)
{
    if (is_small_exp(domain, &a, range))
        return plus(domain, 1, nearly(domain, a, range));
    return enclosure_of_interval(interval_increasing(domain->arena, mpfr_exp, range));
}

static struct enclosure expm1_of(const struct domain *domain, struct enclosure a, interval range)
{
    return near_identity(domain, mpfr_expm1, a, range);
}

static struct enclosure log1p_of(const struct domain *domain, struct enclosure a, interval range)
{
    if (interval_top(range) < 0)
        return near_identity(domain, mpfr_log1p, a, range);
    const struct enclosure sum = plus(domain, 1, a);
    return log_of(domain, sum, enclosure_range(domain, sum));
}

static struct enclosure log2_of(const struct domain *domain, struct enclosure a, interval range)
{
    (void)a;
    return enclosure_of_interval(interval_increasing(domain->arena, mpfr_log2, range));
}

static struct enclosure tanh_of(const struct domain *domain, struct enclosure a, interval range)
{
    return near_identity(domain, mpfr_tanh, a, range);
}

static struct enclosure sinh_of(const struct domain *domain, struct enclosure a, interval range)
{
    return near_identity(domain, mpfr_sinh, a, range);
}

static struct enclosure cosh_of(const struct domain *domain, struct enclosure a, interval range)
{
    (void)a;
    return enclosure_of_interval(interval_increasing(domain->arena, mpfr_cosh, interval_abs(domain->arena, range)));
}

static struct enclosure erf_of(const struct domain *domain, struct enclosure a, interval range)
{
    struct arena *const arena = domain->arena;
    if (is_small_exp(domain, &a, range))
        return enclosure_multiply(domain, enclosure_of_interval(interval_erf_scale(arena)), nearly(domain, a, range));
    return enclosure_of_interval(interval_increasing(arena, mpfr_erf, range));
}

/* MPFR's erfc is at its slowest from 4 to 16. */
static interval erfc_at_end(struct arena *arena, const struct bound *end)
{
    const interval a = interval_end(arena, end);
    const long terms =
        interval_sign(a) > 0 && interval_top(a) > 2 && interval_top(a) <= 4 ? scaled_erfc_terms(arena, a) : 0;
    if (!terms)
        return interval_decreasing(arena, mpfr_erfc, a);
    const interval bell = interval_increasing(arena, mpfr_exp, interval_negate(arena, interval_multiply(arena, a, a)));
    return interval_multiply(arena, scaled_erfc(arena, a, terms), bell);
}

/* MPFR's erf is much the quicker of the two, and below 4 the subtraction loses under 26 bits. */
static struct enclosure erfc_of(const struct domain *domain, struct enclosure a, interval range)
{
    (void)a;
    struct arena *const arena = domain->arena;
    if (interval_top(range) <= 2)
        return plus(domain, 1,
                    enclosure_of_interval(interval_negate(arena, interval_increasing(arena, mpfr_erf, range))));
    struct interval *const result = arena_bytes(arena, sizeof *result);
    *result = (struct interval){erfc_at_end(arena, &range->hi)->lo, erfc_at_end(arena, &range->lo)->hi};
    result->lo.open |= range->hi.open;
    result->hi.open |= range->lo.open;
    return enclosure_of_interval(result);
}

static struct enclosure sigmoid_of(const struct domain *domain, struct enclosure a, interval range)
{
    (void)a;
    return enclosure_of_interval(interval_sigmoid(domain->arena, range));
}

static struct enclosure sin_of(const struct domain *domain, struct enclosure a, interval range)
{
    if (interval_top(range) <= 0)
        return near_identity(domain, mpfr_sin, a, range);
    return enclosure_of_interval(interval_sin(domain->arena, range));
}

/* Near zero it is 1 - 2 sin(a/2)^2, which keeps the side of 1 at any precision. */
static struct enclosure cos_of(const struct domain *domain, struct enclosure a, interval range)
{
    if (interval_top(range) > -SMALL_BITS)
        return enclosure_of_interval(interval_cos(domain->arena, range));
    const struct enclosure half = times(domain, 0.5, a), sine = sin_of(domain, half, enclosure_range(domain, half));
    return plus(domain, 1, times(domain, -2, enclosure_multiply(domain, sine, sine)));
}

static struct enclosure atan_of(const struct domain *domain, struct enclosure a, interval range)
{
    return near_identity(domain, mpfr_atan, a, range);
}

static const struct {
    struct enclosure (*of)(const struct domain *domain, struct enclosure a, interval range);
    struct enclosure (*far)(const struct domain *domain, struct large a); /* NULL unless it has a small exponential */
    unsigned allowed; /* the signs of a - edge at which it has a value; 0 for all */
    double edge;
} functions[OP_COUNT] = {
    [OP_EXP] = {.of = exp_of, .far = exp_far},
    [OP_EXPM1] = {.of = expm1_of, .far = expm1_far},
    [OP_LOG] = {.of = log_of, .allowed = MAY_BE_POSITIVE},
    [OP_LOG2] = {.of = log2_of, .allowed = MAY_BE_POSITIVE},
    [OP_LOG1P] = {.of = log1p_of, .allowed = MAY_BE_POSITIVE, .edge = -1},
    [OP_SQRT] = {.of = sqrt_of, .allowed = MAY_BE_ZERO | MAY_BE_POSITIVE},
    [OP_TANH] = {.of = tanh_of, .far = tanh_far},
    [OP_SINH] = {.of = sinh_of, .far = sinh_far},
    [OP_COSH] = {.of = cosh_of, .far = cosh_far},
    [OP_SIN] = {.of = sin_of},
    [OP_COS] = {.of = cos_of},
    [OP_ATAN] = {.of = atan_of},
    [OP_ERF] = {.of = erf_of, .far = erf_far},
    [OP_ERFC] = {.of = erfc_of, .far = erfc_far},
    [OP_SIGMOID] = {.of = sigmoid_of, .far = sigmoid_far},
};

bool is_smooth_function(enum op op)
{
    return functions[op].of != NULL;
}

bool function_has_small_exp(enum op op)
{
    return functions[op].far != NULL;
}

enum value_status enclose_function(const struct domain *domain, enum op op, struct enclosure a,
                                   const struct small_exp *small_exp, struct enclosure *result)
{
    if (functions[op].allowed) {
        const struct enclosure inside = functions[op].edge != 0 ? plus(domain, -functions[op].edge, a) : a;
        const enum value_status status = status_where(enclosure_signs(domain, inside), functions[op].allowed);
        if (status != VALUE_KNOWN)
            return status;
    }
    const interval range = enclosure_range(domain, a);
    const int sign = interval_sign(range);
    *result = small_exp && sign ? functions[op].far(domain, (struct large){sign, range, small_exp})
                                : functions[op].of(domain, a, range);
    return VALUE_KNOWN;
}
