/* Each function's coefficients follow from its differential equation f' = u' g, which gives
 * k f[k] = sum over j = 1..k of j u[j] g[k-j]. */
#include "numerics/exact/recurrences.h"

#include "numerics/exact/lower.h"

static interval term_of(const struct series_context *e, const struct series *a, int k)
{
    return k < a->length ? a->term[k] : interval_new(e->arena);
}

static interval scaled(const struct series_context *e, interval a, double factor)
{
    return interval_multiply(e->arena, a, interval_of(e->arena, factor));
}

static interval over(const struct series_context *e, interval a, int k)
{
    struct interval *const result = interval_new(e->arena);
    mpfr_div_si(result->lo.value, a->lo.value, k, MPFR_RNDD);
    mpfr_div_si(result->hi.value, a->hi.value, k, MPFR_RNDU);
    return result;
}

/* The sum over j = first..last of a[j] b[k-j]. */
static interval convolve(const struct series_context *e, const struct series *a, const struct series *b, int k,
                         int first, int last)
{
    struct interval *const sum = interval_new(e->arena);
    for (int j = first; j <= last && j < a->length; j++)
        if (k - j < b->length)
            interval_add_product(sum, a->term[j], b->term[k - j], e->scratch);
    return sum;
}

static struct series combine(const struct series_context *e, const struct series *a, const struct series *b, enum op op)
{
    struct series f = {.length = a->length > b->length ? a->length : b->length};
    for (int k = 0; k < f.length; k++)
        f.term[k] = (op == OP_ADD ? interval_add : interval_subtract)(e->arena, term_of(e, a, k), term_of(e, b, k));
    return f;
}

struct series series_sum(const struct series_context *e, const struct series *a, const struct series *b)
{
    return combine(e, a, b, OP_ADD);
}

struct series series_product(const struct series_context *e, const struct series *a, const struct series *b)
{
    const int length = a->length + b->length - 1;
    struct series f = {.length = length < e->terms ? length : e->terms};
    for (int k = 0; k < f.length; k++)
        f.term[k] = convolve(e, a, b, k, 0, k);
    return f;
}

struct series series_constant(interval value)
{
    return (struct series){.length = 1, .term = {value}};
}

static struct series quotient(const struct series_context *e, const struct series *a, const struct series *b,
                              interval f0)
{
    const interval inverse = interval_invert(e->arena, b->term[0]);
    struct series f = {.length = b->length == 1 ? a->length : e->terms, .term = {f0}};
    for (int k = 1; k < f.length; k++) {
        const interval rest = interval_subtract(e->arena, term_of(e, a, k), convolve(e, b, &f, k, 1, k));
        f.term[k] = interval_multiply(e->arena, rest, inverse);
    }
    return f;
}

/* j u[j] */
static struct series rates(const struct series_context *e, const struct series *u)
{
    struct series rate = *u;
    for (int j = 2; j < u->length; j++)
        rate.term[j] = scaled(e, u->term[j], j);
    return rate;
}

static struct series integral(const struct series_context *e, const struct series *u, const struct series *g,
                              interval f0)
{
    const struct series rate = rates(e, u);
    struct series f = {.length = e->terms, .term = {f0}};
    for (int k = 1; k < f.length; k++)
        f.term[k] = over(e, convolve(e, &rate, g, k, 1, k), k);
    return f;
}

static struct series logarithm(const struct series_context *e, const struct series *u, interval f0)
{
    const struct series one = series_constant(interval_of(e->arena, 1));
    const struct series g = quotient(e, &one, u, interval_invert(e->arena, u->term[0]));
    return integral(e, u, &g, f0);
}

/* The k-th coefficient of g, for a function whose g depends on f itself, given f up to k and g below it. */
typedef interval slope_term(const struct series_context *e, const struct series *rate, const struct series *f, int k);

static interval exp_slope(const struct series_context *e, const struct series *rate, const struct series *f, int k)
{
    (void)e, (void)rate;
    return f->term[k];
}

/* sinh and cosh are each the other's derivative. */
static interval hyperbolic_slope(const struct series_context *e, const struct series *rate, const struct series *f,
                                 int k)
{
    return over(e, convolve(e, rate, f, k, 1, k), k);
}

/* sin and cos are each minus their second derivative. */
static interval circular_slope(const struct series_context *e, const struct series *rate, const struct series *f, int k)
{
    return interval_negate(e->arena, hyperbolic_slope(e, rate, f, k));
}

/* g = 1 - f^2 */
static interval tanh_slope(const struct series_context *e, const struct series *rate, const struct series *f, int k)
{
    (void)rate;
    return interval_negate(e->arena, convolve(e, f, f, k, 0, k));
}

/* g = f - f^2 */
static interval sigmoid_slope(const struct series_context *e, const struct series *rate, const struct series *f, int k)
{
    (void)rate;
    const interval factor = interval_subtract(e->arena, interval_of(e->arena, 1), scaled(e, f->term[0], 2));
    return interval_subtract(e->arena, interval_multiply(e->arena, f->term[k], factor), convolve(e, f, f, k, 1, k - 1));
}

/* g0 is computed apart, since 1 - f^2 would cancel. */
static struct series recurrent(const struct series_context *e, slope_term *slope, const struct series *u, interval f0,
                               interval g0)
{
    const struct series rate = rates(e, u);
    struct series f = {.length = e->terms, .term = {f0}}, g = {.length = e->terms, .term = {g0}};
    for (int k = 1; k < f.length; k++) {
        f.term[k] = over(e, convolve(e, &rate, &g, k, 1, k), k);
        g.term[k] = slope(e, &rate, &f, k);
    }
    return f;
}

/* u^c, from u f' = c u' f: k u[0] f[k] = sum over j = 1..k of (c j - (k - j)) u[j] f[k-j]. */
struct series series_constant_power(const struct series_context *e, const struct series *u, interval c, interval f0)
{
    struct arena *const arena = e->arena;
    const interval inverse = interval_invert(arena, u->term[0]);
    struct series f = {.length = e->terms, .term = {f0}};
    for (int k = 1; k < f.length; k++) {
        struct series weighted = *u;
        for (int j = 1; j <= k && j < u->length; j++)
            weighted.term[j] =
                interval_multiply(arena, u->term[j], interval_add(arena, scaled(e, c, j), interval_of(arena, j - k)));
        f.term[k] = over(e, interval_multiply(arena, convolve(e, &weighted, &f, k, 1, k), inverse), k);
    }
    return f;
}

static struct series power(const struct series_context *e, const struct series *a, const struct series *b, interval f0)
{
    enum { MAX_MULTIPLIED = 8 };
    const interval c = b->term[0];
    if (b->length > 1) {
        const struct series log_a = logarithm(e, a, interval_increasing(e->arena, mpfr_log, a->term[0]));
        const struct series u = series_product(e, b, &log_a);
        return recurrent(e, exp_slope, &u, f0, f0);
    }
    if (!interval_is_point(c) || !mpfr_integer_p(c->lo.value) || mpfr_sgn(c->lo.value) < 0 ||
        mpfr_cmp_ui(c->lo.value, MAX_MULTIPLIED) > 0)
        return series_constant_power(e, a, c, f0);
    struct series f = series_constant(interval_of(e->arena, 1));
    for (long i = mpfr_get_si(c->lo.value, MPFR_RNDN); i > 0; i--)
        f = series_product(e, &f, a);
    return f;
}

/* The slope of sqrt(u). For an exact quadratic u = a x^2 + b x + c, far from its vertex, its square is
 * u[2] (1 + (b^2/a - 4c)/(4 u[0])); x occurs there once, so the enclosure shows how close the slope is to its limit. */
static interval root_slope(const struct series_context *e, const struct series *u, const struct enclosure *exact,
                           interval f0)
{
    struct arena *const arena = e->arena;
    const interval plain = interval_divide(arena, u->term[1], scaled(e, f0, 2));
    const unsigned signs = interval_signs(plain);
    if (exact->tail || exact->head[3] || !exact->head[2] || mpq_sgn(exact->head[2]) < 0 || u->length < 3 ||
        signs & MAY_BE_ZERO)
        return plain;
    interval coefficient[3];
    for (int k = 0; k < 3; k++)
        coefficient[k] = exact->head[k] ? interval_of_rational(arena, exact->head[k]) : interval_new(arena);
    const interval vertex =
        interval_divide(arena, interval_multiply(arena, coefficient[1], coefficient[1]), scaled(e, coefficient[2], 4));
    const interval excess = interval_divide(arena, interval_subtract(arena, vertex, coefficient[0]), u->term[0]);
    const interval square = interval_multiply(arena, u->term[2], interval_add(arena, interval_of(arena, 1), excess));
    if (interval_top(excess) >= 0 || interval_signs(square) != MAY_BE_POSITIVE)
        return plain;
    return scaled(e, interval_increasing(arena, mpfr_sqrt, square), signs == MAY_BE_POSITIVE ? 1 : -1);
}

/* From f^2 = u. `exact` is u's enclosure on the range. */
static struct series square_root(const struct series_context *e, const struct series *u, const struct enclosure *exact,
                                 interval f0)
{
    const interval inverse = interval_invert(e->arena, scaled(e, f0, 2));
    struct series f = {.length = e->terms, .term = {f0, root_slope(e, u, exact, f0)}};
    for (int k = 2; k < f.length; k++) {
        const interval rest = interval_subtract(e->arena, term_of(e, u, k), convolve(e, &f, &f, k, 1, k - 1));
        f.term[k] = interval_multiply(e->arena, rest, inverse);
    }
    return f;
}

struct series series_times_constant(const struct series_context *e, const struct series *a, interval factor)
{
    const struct series b = series_constant(factor);
    return series_product(e, a, &b);
}

static interval at_start(const struct series_context *e, real_function *increasing, const struct series_operands *o)
{
    return interval_increasing(e->arena, increasing, o->a->term[0]);
}

static interval cosh_at_start(const struct series_context *e, const struct series_operands *o)
{
    return interval_increasing(e->arena, mpfr_cosh, interval_abs(e->arena, o->a->term[0]));
}

static struct series of_sum(const struct series_context *e, const struct series_operands *o)
{
    return series_sum(e, o->a, o->b);
}

static struct series of_difference(const struct series_context *e, const struct series_operands *o)
{
    return combine(e, o->a, o->b, OP_SUB);
}

static struct series of_negation(const struct series_context *e, const struct series_operands *o)
{
    return series_times_constant(e, o->a, interval_of(e->arena, -1));
}

static struct series of_product(const struct series_context *e, const struct series_operands *o)
{
    return series_product(e, o->a, o->b);
}

static struct series of_quotient(const struct series_context *e, const struct series_operands *o)
{
    return quotient(e, o->a, o->b, o->f0);
}

static struct series of_power(const struct series_context *e, const struct series_operands *o)
{
    return power(e, o->a, o->b, o->f0);
}

static struct series of_sqrt(const struct series_context *e, const struct series_operands *o)
{
    return square_root(e, o->a, o->exact, o->f0);
}

static struct series of_exp(const struct series_context *e, const struct series_operands *o)
{
    return recurrent(e, exp_slope, o->a, o->f0, o->f0);
}

static struct series of_expm1(const struct series_context *e, const struct series_operands *o)
{
    return recurrent(e, exp_slope, o->a, o->f0, at_start(e, mpfr_exp, o));
}

static struct series of_log(const struct series_context *e, const struct series_operands *o)
{
    return logarithm(e, o->a, o->f0);
}

static struct series of_log2(const struct series_context *e, const struct series_operands *o)
{
    const struct series natural = logarithm(e, o->a, o->f0);
    const interval log_two = interval_increasing(e->arena, mpfr_log, interval_of(e->arena, 2));
    return series_times_constant(e, &natural, interval_invert(e->arena, log_two));
}

static struct series of_log1p(const struct series_context *e, const struct series_operands *o)
{
    struct series argument = *o->a;
    argument.term[0] = interval_add(e->arena, argument.term[0], interval_of(e->arena, 1));
    return logarithm(e, &argument, o->f0);
}

static struct series of_sinh(const struct series_context *e, const struct series_operands *o)
{
    return recurrent(e, hyperbolic_slope, o->a, o->f0, cosh_at_start(e, o));
}

static struct series of_cosh(const struct series_context *e, const struct series_operands *o)
{
    return recurrent(e, hyperbolic_slope, o->a, o->f0, at_start(e, mpfr_sinh, o));
}

static struct series of_sin(const struct series_context *e, const struct series_operands *o)
{
    return recurrent(e, circular_slope, o->a, o->f0, interval_cos(e->arena, o->a->term[0]));
}

static struct series of_cos(const struct series_context *e, const struct series_operands *o)
{
    const interval slope = interval_negate(e->arena, interval_sin(e->arena, o->a->term[0]));
    return recurrent(e, circular_slope, o->a, o->f0, slope);
}

/* g = 1/(1 + a^2) */
static struct series of_atan(const struct series_context *e, const struct series_operands *o)
{
    const struct series one = series_constant(interval_of(e->arena, 1));
    const interval size = interval_abs(e->arena, o->a->term[0]);
    struct series divisor = series_product(e, o->a, o->a);
    divisor.term[0] = interval_add(e->arena, one.term[0], interval_multiply(e->arena, size, size));
    const struct series g = quotient(e, &one, &divisor, interval_invert(e->arena, divisor.term[0]));
    return integral(e, o->a, &g, o->f0);
}

static struct series of_tanh(const struct series_context *e, const struct series_operands *o)
{
    const interval sech = interval_invert(e->arena, cosh_at_start(e, o));
    return recurrent(e, tanh_slope, o->a, o->f0, interval_multiply(e->arena, sech, sech));
}

static struct series of_sigmoid(const struct series_context *e, const struct series_operands *o)
{
    const interval complement = interval_sigmoid(e->arena, interval_negate(e->arena, o->a->term[0]));
    return recurrent(e, sigmoid_slope, o->a, o->f0, interval_multiply(e->arena, o->f0, complement));
}

/* g = sign * 2/sqrt(pi) * exp(-b) */
static struct series error_function(const struct series_context *e, const struct series_operands *o, int sign)
{
    struct arena *const arena = e->arena;
    const struct series exponent = series_times_constant(e, o->b, interval_of(arena, -1));
    const interval bell = interval_increasing(arena, mpfr_exp, exponent.term[0]);
    const interval g0 = scaled(e, interval_multiply(arena, interval_erf_scale(arena), bell), sign);
    const struct series g = recurrent(e, exp_slope, &exponent, g0, g0);
    return integral(e, o->a, &g, o->f0);
}

static struct series of_erf(const struct series_context *e, const struct series_operands *o)
{
    return error_function(e, o, 1);
}

static struct series of_erfc(const struct series_context *e, const struct series_operands *o)
{
    return error_function(e, o, -1);
}

static struct series (*const rules[OP_COUNT])(const struct series_context *e, const struct series_operands *o) = {
    [OP_ADD] = of_sum,      [OP_SUB] = of_difference, [OP_NEG] = of_negation, [OP_MUL] = of_product,
    [OP_DIV] = of_quotient, [OP_POW] = of_power,      [OP_SQRT] = of_sqrt,    [OP_EXP] = of_exp,
    [OP_EXPM1] = of_expm1,  [OP_LOG] = of_log,        [OP_LOG2] = of_log2,    [OP_LOG1P] = of_log1p,
    [OP_SINH] = of_sinh,    [OP_COSH] = of_cosh,      [OP_TANH] = of_tanh,    [OP_SIGMOID] = of_sigmoid,
    [OP_ERF] = of_erf,      [OP_ERFC] = of_erfc,      [OP_SIN] = of_sin,      [OP_COS] = of_cos,
    [OP_ATAN] = of_atan,
};

bool series_has_rule(enum op op)
{
    /* Wherever the other families are smooth, they are a constant or one of their operands. */
    const bool computes = op_is(op, FAMILY_ARITHMETIC) || op_is(op, FAMILY_POWER) || op_is(op, FAMILY_TRANSCENDENTAL);
    return rules[op] || exact_lowers(op) || !computes;
}

bool series_apply(const struct series_context *e, enum op op, const struct series_operands *operands,
                  struct series *result)
{
    if (!rules[op])
        return false;
    *result = rules[op](e, operands);
    result->term[0] = operands->f0;
    return true;
}
