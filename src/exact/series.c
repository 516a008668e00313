/* Each function's coefficients follow from its differential equation f' = u' g, which gives
 * k f[k] = sum over j = 1..k of j u[j] g[k-j]. */
#include "exact/series.h"

#include "base/memory.h"

#include <stdlib.h>

struct expansion {
    struct arena *arena;
    struct interval *scratch;
    int terms;
};

static interval term_of(const struct expansion *e, const struct series *a, int k)
{
    return k < a->length ? a->term[k] : interval_new(e->arena);
}

static interval scaled(const struct expansion *e, interval a, double factor)
{
    return interval_multiply(e->arena, a, interval_of(e->arena, factor));
}

static interval over(const struct expansion *e, interval a, int k)
{
    struct interval *const result = interval_new(e->arena);
    mpfr_div_si(result->lo.value, a->lo.value, k, MPFR_RNDD);
    mpfr_div_si(result->hi.value, a->hi.value, k, MPFR_RNDU);
    return result;
}

/* The sum over j = first..last of a[j] b[k-j]. */
static interval convolve(const struct expansion *e, const struct series *a, const struct series *b, int k, int first,
                         int last)
{
    struct interval *const sum = interval_new(e->arena);
    for (int j = first; j <= last && j < a->length; j++)
        if (k - j < b->length)
            interval_add_product(sum, a->term[j], b->term[k - j], e->scratch);
    return sum;
}

static struct series combine(const struct expansion *e, const struct series *a, const struct series *b, enum op op)
{
    struct series f = {.length = a->length > b->length ? a->length : b->length};
    for (int k = 0; k < f.length; k++)
        f.term[k] = (op == OP_ADD ? interval_add : interval_subtract)(e->arena, term_of(e, a, k), term_of(e, b, k));
    return f;
}

static struct series product(const struct expansion *e, const struct series *a, const struct series *b)
{
    const int length = a->length + b->length - 1;
    struct series f = {.length = length < e->terms ? length : e->terms};
    for (int k = 0; k < f.length; k++)
        f.term[k] = convolve(e, a, b, k, 0, k);
    return f;
}

static struct series constant(interval value)
{
    return (struct series){.length = 1, .term = {value}};
}

static struct series quotient(const struct expansion *e, const struct series *a, const struct series *b, interval f0)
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
static struct series rates(const struct expansion *e, const struct series *u)
{
    struct series rate = *u;
    for (int j = 2; j < u->length; j++)
        rate.term[j] = scaled(e, u->term[j], j);
    return rate;
}

static struct series integral(const struct expansion *e, const struct series *u, const struct series *g, interval f0)
{
    const struct series rate = rates(e, u);
    struct series f = {.length = e->terms, .term = {f0}};
    for (int k = 1; k < f.length; k++)
        f.term[k] = over(e, convolve(e, &rate, g, k, 1, k), k);
    return f;
}

static struct series logarithm(const struct expansion *e, const struct series *u, interval f0)
{
    const struct series one = constant(interval_of(e->arena, 1));
    const struct series g = quotient(e, &one, u, interval_invert(e->arena, u->term[0]));
    return integral(e, u, &g, f0);
}

/* The functions whose g depends on f itself. g0 is computed apart, where 1 - f^2 would cancel. */
static struct series recurrent(const struct expansion *e, enum op op, const struct series *u, interval f0, interval g0)
{
    struct arena *const arena = e->arena;
    const struct series rate = rates(e, u);
    struct series f = {.length = e->terms, .term = {f0}}, g = {.length = e->terms, .term = {g0}};
    for (int k = 1; k < f.length; k++) {
        f.term[k] = over(e, convolve(e, &rate, &g, k, 1, k), k);
        if (op == OP_SINH) { /* and cosh: each is the other's derivative */
            g.term[k] = over(e, convolve(e, &rate, &f, k, 1, k), k);
        } else if (op == OP_TANH) {
            g.term[k] = interval_negate(arena, convolve(e, &f, &f, k, 0, k));
        } else if (op == OP_SIGMOID) {
            const interval slope = interval_subtract(arena, interval_of(arena, 1), scaled(e, f0, 2));
            g.term[k] =
                interval_subtract(arena, interval_multiply(arena, f.term[k], slope), convolve(e, &f, &f, k, 1, k - 1));
        } else {
            g.term[k] = f.term[k];
        }
    }
    return f;
}

/* u^c, from u f' = c u' f: k u[0] f[k] = sum over j = 1..k of (c j - (k - j)) u[j] f[k-j]. */
static struct series constant_power(const struct expansion *e, const struct series *u, interval c, interval f0)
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

static struct series power(const struct expansion *e, const struct series *a, const struct series *b, interval f0)
{
    enum { MAX_MULTIPLIED = 8 };
    const interval c = b->term[0];
    if (b->length > 1) {
        const struct series log_a = logarithm(e, a, interval_increasing(e->arena, mpfr_log, a->term[0]));
        const struct series u = product(e, b, &log_a);
        return recurrent(e, OP_EXP, &u, f0, f0);
    }
    if (!interval_is_point(c) || !mpfr_integer_p(c->lo.value) || mpfr_sgn(c->lo.value) < 0 ||
        mpfr_cmp_ui(c->lo.value, MAX_MULTIPLIED) > 0)
        return constant_power(e, a, c, f0);
    struct series f = constant(interval_of(e->arena, 1));
    for (long i = mpfr_get_si(c->lo.value, MPFR_RNDN); i > 0; i--)
        f = product(e, &f, a);
    return f;
}

/* The slope of sqrt(u). For an exact quadratic u = a x^2 + b x + c, far from its vertex, its square is
 * u[2] (1 + (b^2/a - 4c)/(4 u[0])); x occurs there once, so the enclosure shows how close the slope is to its limit. */
static interval root_slope(const struct expansion *e, const struct series *u, const struct enclosure *exact,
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
    const interval lean =
        interval_divide(arena, interval_multiply(arena, coefficient[1], coefficient[1]), scaled(e, coefficient[2], 4));
    const interval excess = interval_divide(arena, interval_subtract(arena, lean, coefficient[0]), u->term[0]);
    const interval square = interval_multiply(arena, u->term[2], interval_add(arena, interval_of(arena, 1), excess));
    if (interval_top(excess) >= 0 || interval_signs(square) != MAY_BE_POSITIVE)
        return plain;
    return scaled(e, interval_increasing(arena, mpfr_sqrt, square), signs == MAY_BE_POSITIVE ? 1 : -1);
}

/* From f^2 = u. `exact` is u's enclosure on the range. */
static struct series square_root(const struct expansion *e, const struct series *u, const struct enclosure *exact,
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

static struct series times_constant(const struct expansion *e, const struct series *a, interval factor)
{
    const struct series b = constant(factor);
    return product(e, a, &b);
}

/* erf or erfc of u, whose square is w. */
static struct series error_function(const struct expansion *e, enum op op, const struct series *u,
                                    const struct series *w, interval f0)
{
    struct arena *const arena = e->arena;
    const struct series exponent = times_constant(e, w, interval_of(arena, -1));
    const interval bell = interval_increasing(arena, mpfr_exp, exponent.term[0]);
    const interval g0 = scaled(e, interval_multiply(arena, interval_erf_scale(arena), bell), op == OP_ERF ? 1 : -1);
    const struct series g = recurrent(e, OP_EXP, &exponent, g0, g0);
    return integral(e, u, &g, f0);
}

/* The constant term of the result is left to the caller. */
static struct series expand_node(const struct expansion *e, enum op op, const struct series *a, const struct series *b,
                                 interval f0)
{
    struct arena *const arena = e->arena;
    const interval u0 = a->term[0];
    struct series step;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return combine(e, a, b, op);
    case OP_NEG:
        return times_constant(e, a, interval_of(arena, -1));
    case OP_MUL:
        return product(e, a, b);
    case OP_DIV:
        return quotient(e, a, b, f0);
    case OP_POW:
        return power(e, a, b, f0);
    case OP_EXP:
        return recurrent(e, OP_EXP, a, f0, f0);
    case OP_EXPM1:
        return recurrent(e, OP_EXP, a, f0, interval_increasing(arena, mpfr_exp, u0));
    case OP_LOG:
        return logarithm(e, a, f0);
    case OP_LOG2:
        step = logarithm(e, a, f0);
        return times_constant(e, &step,
                              interval_invert(arena, interval_increasing(arena, mpfr_log, interval_of(arena, 2))));
    case OP_LOG1P:
        step = *a;
        step.term[0] = interval_add(arena, u0, interval_of(arena, 1));
        return logarithm(e, &step, f0);
    case OP_SINH:
        return recurrent(e, OP_SINH, a, f0, interval_increasing(arena, mpfr_cosh, interval_abs(arena, u0)));
    case OP_COSH:
        return recurrent(e, OP_SINH, a, f0, interval_increasing(arena, mpfr_sinh, u0));
    case OP_TANH: {
        const interval sech = interval_invert(arena, interval_increasing(arena, mpfr_cosh, interval_abs(arena, u0)));
        return recurrent(e, op, a, f0, interval_multiply(arena, sech, sech));
    }
    case OP_SIGMOID:
        return recurrent(e, op, a, f0,
                         interval_multiply(arena, f0, interval_sigmoid(arena, interval_negate(arena, u0))));
    default:
        return error_function(e, op, a, b, f0);
    }
}

bool *needed_nodes(const struct formula *formula, const struct evaluator *range)
{
    bool *const needed = allocate((size_t)formula->root + 1, sizeof *needed);
    needed[formula->root] = true;
    for (node_id id = formula->root; id >= 0; id--) {
        const struct node_state *const state = &range->states[id];
        if (!needed[id] || !state->varies)
            continue;
        if (state->choice != NO_NODE)
            needed[state->choice] = true;
        for (int i = 0; state->choice == NO_NODE && i < MAX_OPERANDS; i++)
            if (formula->expr->nodes[id].operand[i] != NO_NODE)
                needed[formula->expr->nodes[id].operand[i]] = true;
    }
    return needed;
}

bool series_expand(const struct formula *formula, const struct evaluator *range, struct evaluator *seeds,
                   enum input ranging, double step, int terms, struct series *result)
{
    const struct expansion e = {&seeds->arena, interval_new(&seeds->arena), terms};
    bool *const needed = needed_nodes(formula, range);
    struct series *const all = allocate((size_t)formula->root + 1, sizeof *all);
    bool smooth = true;
    for (node_id id = 0; smooth && id <= formula->root; id++) {
        if (!needed[id])
            continue;
        const struct node *const node = &formula->expr->nodes[id];
        const struct node_state *const state = &range->states[id], *const seed = &seeds->states[id];
        smooth = seed->epoch == seeds->epoch && seed->standing == VALUE_KNOWN && !(state->kinked && state->varies);
        if (!smooth)
            break;
        const interval f0 = enclosure_range(&seeds->domain, seed->value);
        if (!state->varies || !(node->depends >> ranging & 1)) {
            all[id].length = 1;
        } else if (state->choice != NO_NODE) {
            all[id] = all[state->choice];
        } else if (node->op == OP_INPUT) {
            all[id] = (struct series){.length = 2, .term = {NULL, interval_of(e.arena, step)}};
        } else {
            const struct series *const a = &all[node->operand[0]];
            const struct series *const b = node->operand[1] == NO_NODE ? a : &all[node->operand[1]];
            smooth = node->op != OP_POW || b->length == 1 || interval_signs(a->term[0]) == MAY_BE_POSITIVE;
            if (!smooth || (a->length == 1 && b->length == 1))
                all[id].length = 1;
            else if (node->op == OP_SQRT)
                all[id] = square_root(&e, a, &range->states[node->operand[0]].value, f0);
            else
                all[id] = expand_node(&e, node->op, a, b, f0);
        }
        all[id].term[0] = f0;
    }
    *result = all[formula->root];
    free(all);
    free(needed);
    return smooth;
}

struct series series_of_head(struct arena *arena, const struct enclosure *value, interval at, double step)
{
    const struct expansion e = {arena, interval_new(arena), HEAD_TERMS};
    const struct series x = {.length = 2, .term = {at, interval_of(arena, step)}};
    struct series sum = constant(interval_new(arena));
    bool started = false;
    for (int k = HEAD_TERMS - 1; k >= 0; k--) {
        if (started)
            sum = product(&e, &sum, &x);
        if (value->head[k])
            sum.term[0] = interval_add(arena, sum.term[0], interval_of_rational(arena, value->head[k]));
        started |= value->head[k] != NULL;
    }
    return sum;
}

struct series series_of_decay(struct arena *arena, const struct decay *decay, interval at, double step)
{
    const struct expansion e = {arena, interval_new(arena), MAX_SERIES_TERMS};
    const struct series magnitude = series_of_head(arena, &decay->magnitude, at, step);
    const struct series exponent = times_constant(&e, &magnitude, interval_of(arena, -1));
    const interval f0 = interval_increasing(arena, mpfr_exp, exponent.term[0]);
    return recurrent(&e, OP_EXP, &exponent, f0, f0);
}

bool series_of_function(struct arena *arena, enum op op, struct enclosure exponent, interval at, int terms,
                        struct series *result)
{
    const struct expansion e = {arena, interval_new(arena), terms};
    const struct domain point = {arena, NULL};
    const struct enclosure argument = enclosure_tidy(&point, enclosure_of_interval(at));
    struct enclosure value;
    if (op == OP_POW
            ? interval_signs(at) & MAY_BE_ZERO || enclose_power(&point, argument, exponent, &value) != VALUE_KNOWN
            : enclose_function(&point, op, argument, NULL, &value) != VALUE_KNOWN)
        return false;
    const interval f0 = enclosure_range(&point, value);
    const struct series a = {.length = 2, .term = {at, interval_of(arena, 1)}};
    const struct series b = op == OP_POW ? constant(enclosure_range(&point, exponent)) : product(&e, &a, &a);
    *result = expand_node(&e, op, &a, &b, f0);
    result->term[0] = f0;
    return true;
}

struct series series_of_powers(struct arena *arena, const struct series *base, const struct series *coefficients,
                               int first, int stride)
{
    const struct expansion e = {arena, interval_new(arena), MAX_SERIES_TERMS};
    struct series sum = constant(interval_new(arena));
    for (int j = 0; j < coefficients->length; j++) {
        if (interval_signs(coefficients->term[j]) == MAY_BE_ZERO)
            continue;
        const int exponent = first + j * stride;
        const struct series unit =
            constant_power(&e, base, interval_of(arena, exponent), interval_power(arena, base->term[0], exponent));
        const struct series term = times_constant(&e, &unit, coefficients->term[j]);
        sum = combine(&e, &sum, &term, OP_ADD);
    }
    return sum;
}
