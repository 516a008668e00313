#include "numerics/exact/laurent.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    SMALL_EXPONENT = -5,  /* s is below 2 to this */
    WANTED_BITS = 72,     /* of the powers that are left after cancellation */
    CANCELLED_POWERS = 5, /* so many more are kept */
    MAX_MULTIPLIED = 16,
    MAX_ORDER = 64,
};

static const double max_guessed_denominator = 0x1p24;

static int useful_powers(const struct laurent_variable *s)
{
    return 1 + (int)(WANTED_BITS / -interval_top(s->range));
}

bool variable_find(const struct domain *domain, struct laurent_variable *s)
{
    const interval size = interval_abs(domain->arena, domain->x);
    *s = (struct laurent_variable){.domain = domain,
                                   .sign = interval_signs(domain->x) == MAY_BE_NEGATIVE ? -1 : 1,
                                   .direction = interval_top(size) > 0 ? -1 : 1};
    s->range = interval_power(domain->arena, size, s->direction);
    if (interval_top(s->range) > SMALL_EXPONENT)
        return false;
    s->terms = (int)size_min((size_t)CANCELLED_POWERS + (size_t)useful_powers(s), MAX_SERIES_TERMS);
    return true;
}

/* Adds coefficient * s^order to the nearest power that the sum keeps. */
static void add_term(const struct laurent_variable *s, struct laurent *sum, int order, interval coefficient)
{
    struct arena *const arena = s->domain->arena;
    if (interval_signs(coefficient) == MAY_BE_ZERO)
        return;
    const int wanted = order - sum->order, j = wanted < 0 ? 0 : (int)size_min((size_t)wanted, (size_t)s->terms - 1);
    if (j != wanted)
        coefficient = interval_multiply(arena, coefficient, interval_power(arena, s->range, wanted - j));
    struct series *const kept = &sum->coefficients;
    while (kept->length <= j)
        kept->term[kept->length++] = interval_new(arena);
    kept->term[j] = interval_add(arena, kept->term[j], coefficient);
}

/* The same value, kept from s^order on. */
static struct laurent from_order(const struct laurent_variable *s, const struct laurent *a, int order)
{
    struct laurent result = {.order = order};
    for (int j = 0; j < a->coefficients.length; j++)
        add_term(s, &result, a->order + j, a->coefficients.term[j]);
    return result;
}

static struct laurent sum(const struct laurent_variable *s, const struct laurent *a, const struct laurent *b)
{
    if (!a->coefficients.length || !b->coefficients.length)
        return a->coefficients.length ? *a : *b;
    struct laurent result = from_order(s, a, a->order < b->order ? a->order : b->order);
    for (int j = 0; j < b->coefficients.length; j++)
        add_term(s, &result, b->order + j, b->coefficients.term[j]);
    int zeros = 0;
    while (zeros < result.coefficients.length && interval_signs(result.coefficients.term[zeros]) == MAY_BE_ZERO)
        zeros++;
    return zeros ? from_order(s, &result, result.order + zeros) : result;
}

static struct laurent product(const struct laurent_variable *s, const struct laurent *a, const struct laurent *b)
{
    const struct series *const left = &a->coefficients, *const right = &b->coefficients;
    struct interval *const scratch = interval_new(s->domain->arena);
    struct laurent result = {.order = a->order + b->order};
    for (int k = 0; k < left->length + right->length - 1; k++) {
        struct interval *const diagonal = interval_new(s->domain->arena);
        for (int j = k < right->length ? 0 : k - right->length + 1; j <= k && j < left->length; j++)
            interval_add_product(diagonal, left->term[j], right->term[k - j], scratch);
        add_term(s, &result, result.order + k, diagonal);
    }
    return result;
}

static struct laurent monomial(const struct laurent_variable *s, interval coefficient, int order)
{
    struct laurent result = {.order = order};
    add_term(s, &result, order, coefficient);
    return result;
}

static struct laurent negated(const struct laurent_variable *s, const struct laurent *a)
{
    const struct laurent minus_one = monomial(s, interval_of(s->domain->arena, -1), 0);
    return product(s, a, &minus_one);
}

static struct laurent of_enclosure(const struct laurent_variable *s, struct enclosure value)
{
    struct arena *const arena = s->domain->arena;
    struct laurent result = monomial(s, enclosure_range(s->domain, enclosure_tail(value)), 0);
    for (int k = 0; k < HEAD_TERMS; k++) {
        if (!value.head[k])
            continue;
        interval coefficient = interval_of_rational(arena, value.head[k]);
        if (k % 2 && s->sign < 0)
            coefficient = interval_negate(arena, coefficient);
        const struct laurent term = monomial(s, coefficient, k * s->direction);
        result = sum(s, &result, &term);
    }
    return result;
}

interval laurent_range(const struct laurent_variable *s, const struct laurent *a)
{
    struct arena *const arena = s->domain->arena;
    interval range = interval_new(arena);
    for (int j = a->coefficients.length - 1; j >= 0; j--)
        range = interval_add(arena, interval_multiply(arena, range, s->range), a->coefficients.term[j]);
    return interval_multiply(arena, range, interval_power(arena, s->range, a->order));
}

/* The power whose term is the largest. */
static int main_order(const struct laurent_variable *s, const struct laurent *a)
{
    int best = 0;
    for (int j = 1; j < a->coefficients.length; j++)
        if (interval_top(a->coefficients.term[j]) + (j - best) * interval_top(s->range) >
            interval_top(a->coefficients.term[best]))
            best = j;
    return a->order + best;
}

/* f(c + d), where c is the constant term: Taylor's theorem in d, with the last coefficient taken between c and c + d.
 */
static bool compose(const struct laurent_variable *s, enum op op, struct enclosure exponent,
                    const struct laurent *argument, struct laurent *result)
{
    struct arena *const arena = s->domain->arena;
    const struct laurent whole = from_order(s, argument, 0);
    if (main_order(s, argument) < 0 || whole.coefficients.length < (op == OP_POW ? 1 : 2))
        return false;
    const interval c = whole.coefficients.term[0];
    struct laurent d = whole;
    d.coefficients.term[0] = interval_new(arena);
    d = from_order(s, &d, 1);
    struct series at_c, between;
    if (!series_of_function(arena, op, exponent, interval_hull(arena, c, laurent_range(s, &whole)), s->terms,
                            &between) ||
        !series_of_function(arena, op, exponent, c, s->terms, &at_c))
        return false;
    *result = (struct laurent){0};
    for (int k = at_c.length - 1; k >= 0; k--) {
        const struct laurent term = monomial(s, (k == at_c.length - 1 ? between : at_c).term[k], 0);
        *result = product(s, result, &d);
        *result = sum(s, result, &term);
    }
    return true;
}

/* (s^m u)^e = s^(m e) u^e, where m e is whole. */
static bool power(const struct laurent_variable *s, const struct laurent *base, struct enclosure exponent,
                  struct laurent *result)
{
    struct arena *const arena = s->domain->arena;
    const bool rational = enclosure_is_rational(&exponent) && exponent.head[0];
    if (rational && mpz_cmp_ui(mpq_denref(exponent.head[0]), 1) == 0 && mpq_sgn(exponent.head[0]) > 0 &&
        mpq_cmp_ui(exponent.head[0], MAX_MULTIPLIED, 1) <= 0) {
        *result = *base;
        for (long i = mpz_get_si(mpq_numref(exponent.head[0])); i > 1; i--)
            *result = product(s, result, base);
        return true;
    }
    const int main = main_order(s, base);
    mpq_ptr order = arena_rational(arena);
    mpq_set_si(order, main, 1);
    if (rational)
        mpq_mul(order, order, exponent.head[0]);
    struct laurent unit = *base;
    unit.order -= main;
    if ((main && !rational) || mpz_cmp_ui(mpq_denref(order), 1) != 0 ||
        mpz_cmpabs_ui(mpq_numref(order), MAX_ORDER) > 0 || !compose(s, OP_POW, exponent, &unit, result))
        return false;
    result->order += (int)mpz_get_si(mpq_numref(order));
    return true;
}

static bool varying_power(const struct laurent_variable *s, const struct laurent *base, const struct laurent *exponent,
                          struct laurent *result)
{
    const struct enclosure none = {0};
    struct laurent logarithm;
    if (!compose(s, OP_LOG, none, base, &logarithm))
        return false;
    const struct laurent argument = product(s, &logarithm, exponent);
    return compose(s, OP_EXP, none, &argument, result);
}

/* False where the node's own enclosure must serve. `second` is the state of its second operand. */
static bool expand_node(const struct laurent_variable *s, enum op op, const struct laurent *a, const struct laurent *b,
                        const struct node_state *second, struct laurent *result)
{
    struct laurent step;
    if (op == OP_POW)
        return second->varies ? varying_power(s, a, b, result) : power(s, a, second->value, result);
    if (op == OP_SQRT)
        return power(s, a, enclosure_of_double(s->domain, 0.5), result);
    if (is_smooth_function(op))
        return compose(s, op, (struct enclosure){0}, a, result);
    if (op == OP_NEG) {
        *result = negated(s, a);
    } else if (op == OP_ADD || op == OP_SUB) {
        step = op == OP_SUB ? negated(s, b) : *b;
        *result = sum(s, a, &step);
    } else if (op == OP_MUL) {
        *result = product(s, a, b);
    } else if (op == OP_DIV && power(s, b, enclosure_of_double(s->domain, -1), &step)) {
        *result = product(s, a, &step);
    } else {
        return false;
    }
    return true;
}

bool laurent_expand(const struct laurent_variable *s, const struct formula *formula, const struct evaluator *range,
                    struct laurent *result)
{
    bool *const needed = needed_nodes(formula, range);
    struct laurent *const all = allocate((size_t)formula->root + 1, sizeof *all);
    bool smooth = true;
    for (node_id id = 0; smooth && id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        const struct node_state *const state = &range->states[id];
        smooth = !needed[id] || !(state->kinked && state->varies);
        if (!needed[id] || !smooth)
            continue;
        const node_id second = node->operand[node->operand[1] != NO_NODE];
        if (state->varies && state->choice != NO_NODE)
            all[id] = all[state->choice];
        else if (!state->varies || !state->value.tail ||
                 !expand_node(s, node->op, &all[node->operand[0]], &all[second], &range->states[second], &all[id]) ||
                 abs(all[id].order) > MAX_ORDER)
            all[id] = of_enclosure(s, state->value);
    }
    *result = all[formula->root];
    free(all);
    free(needed);
    return smooth;
}

/* A convergent of the continued fraction that matches the double; NULL if none is short. */
static mpq_srcptr short_rational(struct arena *arena, double value)
{
    int exponent;
    const double target = frexp(value, &exponent);
    double numerator[2] = {0, 1}, denominator[2] = {1, 0}, left = target;
    while (isnormal(value) && denominator[1] <= max_guessed_denominator) {
        if (fabs(target * denominator[1] - numerator[1]) <= 0x1p-51 * denominator[1]) {
            mpq_ptr result = arena_rational(arena), divisor = arena_rational(arena);
            mpq_set_d(result, ldexp(numerator[1], exponent - 1));
            mpq_set_d(divisor, denominator[1] / 2);
            mpq_div(result, result, divisor);
            return result;
        }
        const double whole = floor(left), above = whole * numerator[1] + numerator[0],
                     below = whole * denominator[1] + denominator[0];
        numerator[0] = numerator[1];
        denominator[0] = denominator[1];
        numerator[1] = above;
        denominator[1] = below;
        left = 1 / (left - whole);
    }
    return NULL;
}

struct enclosure laurent_head(const struct laurent_variable *s, const struct laurent *a, int count)
{
    struct enclosure head = {0};
    for (int j = main_order(s, a) - a->order; count > 0 && j < a->coefficients.length; j++, count--) {
        const int degree = (a->order + j) * s->direction;
        if (degree < 0 || degree >= HEAD_TERMS)
            break;
        const double coefficient = mpfr_get_d(a->coefficients.term[j]->lo.value, MPFR_RNDN);
        head.head[degree] = short_rational(s->domain->arena, degree % 2 ? s->sign * coefficient : coefficient);
    }
    return head;
}

struct laurent laurent_without(const struct laurent_variable *s, const struct laurent *a, struct enclosure head)
{
    const struct laurent removed = of_enclosure(s, enclosure_negate(s->domain, head));
    return sum(s, a, &removed);
}

struct series laurent_series(const struct laurent_variable *s, const struct laurent *whole, interval at, double step)
{
    struct arena *const arena = s->domain->arena;
    /* Nothing is left to cancel, and each power costs a series. */
    struct laurent_variable fewer = *s;
    fewer.terms =
        (int)size_min((size_t)(main_order(s, whole) - whole->order) + (size_t)useful_powers(s), MAX_SERIES_TERMS);
    const struct laurent kept = from_order(&fewer, whole, whole->order);
    const struct series size = {.length = 2, .term = {interval_abs(arena, at), interval_of(arena, s->sign * step)}};
    return series_of_powers(arena, &size, &kept.coefficients, kept.order * s->direction, s->direction);
}
