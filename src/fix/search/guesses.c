#include "fix/search/guesses.h"

#include "base/memory.h"
#include "numerics/exact/laurent.h"

#include <stdlib.h>

enum { MOST_TERMS = 8, MOST_ROOTS = 3 };

/* The sum of coefficient[k] * t^k, as Horner would compute it. */
static term_id horner(struct terms *terms, term_id t, const double *coefficient, int count)
{
    term_id sum = TERM_ZERO;
    for (int k = count - 1; k >= 0; k--)
        sum = term_sum(terms, coefficient[k], TERM_ONE, 1, term_product(terms, t, sum, 1));
    return sum;
}

static double value_at(const struct pool *pool, struct evaluator *evaluator, double x)
{
    return reference_nearest_double(evaluator, piece_cache_formula(pool->target->spec->reference),
                                    (const double[INPUT_COUNT]){x});
}

/* In the powers of |x| or of 1/|x|, whichever is small at x. */
static void guess_series(struct pool *pool, const struct candidate *whole, struct evaluator *evaluator, double x)
{
    const struct formula *const exact = piece_cache_formula(pool->target->spec->reference);
    struct terms *const terms = pool->steps->terms;
    evaluator_reset(evaluator, QUICK_PRECISION);
    const struct place place = {.range = interval_between(&evaluator->arena, fmin(x, 1.25 * x), fmax(x, 1.25 * x))};
    struct laurent_variable s;
    struct laurent series;
    if (evaluate(evaluator, exact, &place)->status != VALUE_KNOWN || !variable_find(&evaluator->domain, &s) ||
        !laurent_expand(&s, exact, evaluator, &series))
        return;
    const term_id small = term_scaled(terms, s.sign, term_product(terms, TERM_ONE, TERM_X, s.direction));
    const struct origin origin = {whole, .why = s.direction > 0 ? "is the start of the function's series at zero"
                                                                : "is the start of the function's series at infinity"};
    double coefficient[MAX_SERIES_TERMS];
    for (int k = 0, found = 0; k < series.coefficients.length && found < MOST_TERMS; k++) {
        const interval term = series.coefficients.term[k];
        coefficient[k] = interval_sign(term) ? interval_sign(term) * interval_magnitude(term) : 0;
        if (coefficient[k] == 0)
            continue;
        found++;
        pool_add_in_each_order(pool, term_product(terms, horner(terms, small, coefficient, k + 1), small, series.order),
                               origin);
    }
}

static double shortened(double value)
{
    return strtod(digits_rounded(value, 9).text, NULL);
}

void guess_ends(struct pool *pool, const struct candidate *whole)
{
    struct terms *const terms = pool->steps->terms;
    struct evaluator evaluator = {0};
    const struct origin line = {whole, .why = "is what the function approaches"};
    pool_add(pool, TERM_ZERO, 0, line);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double far = sign * 0x1p13, at_far = value_at(pool, &evaluator, far),
                     slope = shortened((value_at(pool, &evaluator, 2 * far) - at_far) / far);
        pool_add(pool, term_number(terms, shortened(value_at(pool, &evaluator, far * 0x1p40))), 0, line);
        pool_add(pool, term_scaled(terms, slope, TERM_X), 0, line);
        pool_add(pool, term_sum(terms, slope, TERM_X, shortened(at_far - slope * far), TERM_ONE), 0, line);
        guess_series(pool, whole, &evaluator, sign * 0x1p-10);
        guess_series(pool, whole, &evaluator, sign * 0x1p10);
    }
    evaluator_free(&evaluator);
}

/* The polynomial in t = x - centre that meets the function at t = 0, so that a root there keeps its relative accuracy,
 * and at Chebyshev's points of the range. */
static term_id interpolate(struct pool *pool, struct evaluator *evaluator, double centre, double lo, double hi,
                           int degree)
{
    double t[MOST_TERMS + 1] = {0}, c[MOST_TERMS + 1];
    for (int k = 0; k <= degree; k++) {
        /* A little off the middle, so that no point falls on the centre. */
        if (k)
            t[k] = (lo + hi) / 2 + (hi - lo) / 2 * (0.003 + cos(M_PI * (k - 0.5) / degree)) - centre;
        c[k] = value_at(pool, evaluator, centre + t[k]);
    }
    for (int order = 1; order <= degree; order++) /* Newton's divided differences, */
        for (int k = degree; k >= order; k--)
            c[k] = (c[k] - c[k - 1]) / (t[k] - t[k - order]);
    for (int point = degree - 1; point >= 0; point--) /* multiplied out */
        for (int k = point; k < degree; k++)
            c[k] -= t[point] * c[k + 1];
    struct terms *const terms = pool->steps->terms;
    return horner(terms, term_sum(terms, 1, TERM_X, -centre, TERM_ONE), c, degree + 1);
}

static void fit(struct pool *pool, const struct candidate *whole, double centre, double lo, double hi, const char *why)
{
    struct evaluator evaluator = {0};
    centre = format_round(&pool->steps->constants, format_round(&pool->target->spec->inputs->format, centre));
    for (int degree = 1; degree <= MOST_TERMS && isfinite(centre * lo * hi); degree++)
        pool_add_in_each_order(pool, interpolate(pool, &evaluator, centre, lo, hi, degree),
                               (struct origin){whole, .why = why, .is_fitted = true, .centre = centre});
    evaluator_free(&evaluator);
}

void guess_polynomials(struct pool *pool, const struct candidate *whole, double lo, double hi)
{
    const double centre = (lo + hi) / 2, reach = fmax((hi - lo) / 2, fabs(centre) / 64);
    for (int k = 0; k < 3; k++)
        fit(pool, whole, centre, centre - reach * (1 + 0.3 * k), centre + reach * (1 + 0.3 * k),
            "is a polynomial, fitted where no formula is accurate enough");
}

void guess_at_roots(struct pool *pool, const struct candidate *whole)
{
    static const double reaches[] = {0.01, 0.1, 0.25, 0.4, 0.6, 0.8, 1};
    const struct target *const target = pool->target;
    for (size_t i = 1, found = 0; i < target->count && found < MOST_ROOTS; i++) {
        const struct demand *const a = &target->demands[i - 1], *const b = a + 1;
        const double x = target->x[fabs(a->r) < fabs(b->r) ? i - 1 : i];
        if (a->kind != DEMAND_VALUE || b->kind != DEMAND_VALUE || a->r * b->r >= 0 || fabs(x) < 0x1p-8 || fabs(x) > 64)
            continue;
        found++;
        for (size_t k = 0; k < COUNT_OF(reaches); k++)
            fit(pool, whole, x, x - reaches[k] * fabs(x), x + reaches[k] * fabs(x),
                "is a polynomial, fitted about a root where the formula cancels");
    }
}

int guess_parity(const struct target *target)
{
    bool is_even = true, is_odd = true;
    for (size_t k = 0; k < target->sample_count; k++) {
        const size_t place = target->samples[k], mirror = target_place(target, -target->x[place]);
        if (!(target->x[place] > 0) || target->x[mirror] != -target->x[place])
            continue;
        const double r = target->demands[place].r, other = target->demands[mirror].r;
        is_even &= !(fabs(r - other) > 1e-9 * fabs(r));
        is_odd &= !(fabs(r + other) > 1e-9 * fabs(r));
    }
    return is_even - is_odd;
}

term_id guess_mirrored(const struct pool *pool, term_id term, int parity, int sign)
{
    struct terms *const terms = pool->steps->terms;
    const term_id size = term_apply(terms, OP_ABS, (term_id[MAX_OPERANDS]){TERM_X});
    const term_id even = term_replace(terms, term, TERM_X, term_scaled(terms, sign, size));
    if (parity > 0)
        return even;
    const struct target *const target = pool->target;
    const bool falls = target->demands[size_min(target_place(target, 1), target->count - 1)].r < 0;
    const struct item core = term_split(terms, even);
    const term_id magnitude = term_scaled(terms, fabs(core.weight), core.term);
    return term_apply(terms, OP_COPYSIGN,
                      (term_id[MAX_OPERANDS]){magnitude, term_scaled(terms, falls ? -1 : 1, TERM_X)});
}
