#include "compare/search.h"

#include "base/memory.h"
#include "numerics/exact/series.h"

#include <math.h>
#include <stdlib.h>

enum {
    PRECISION = 128,
    LAST_PRECISION = 1024,
    ACCURATE_BITS = 56,
    TERMS = 8,
    NEWTON_STEPS = 4,
    /* Two spellings of one function are never proven equal. Past this many splits, `negligible` is close enough. */
    STRICT_SPLITS = 600,
    MOST_SPLITS = 10000,
};

static const double close_enough = 1e-12, negligible = 1e-13, rounding_slack = 4e-16, finest = 0x1p-60;

/* The reals strictly between lo and hi; the ends are tried as points. */
struct search_part {
    double lo, hi, bound;
    bool jumps; /* all that keeps it from a bound is a step whose side is not settled */
};

/* A formula whose x counts from `origin`. */
struct difference_view {
    const struct formula *formula;
    double origin;
};

struct search {
    const struct formula *formula;
    struct formula shifted; /* with u + x for x */
    enum gap_kind kind;
    struct evaluator range, point;
    struct gap gap;
    struct search_part *parts;
    size_t count;
};

struct formula difference_of(const struct function *a, const struct function *b)
{
    const struct formula first = function_exact(a, ORDER_VALUE), second = function_exact(b, ORDER_VALUE);
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id minuend = expr_rewrite(expr, first.expr, first.root, expr_copy_node);
    const node_id subtrahend = expr_rewrite(expr, second.expr, second.root, expr_copy_node);
    expr_free(first.expr);
    expr_free(second.expr);
    return (struct formula){expr, expr_op2(expr, OP_SUB, minuend, subtrahend)};
}

double formula_at(struct evaluator *evaluator, const struct formula *formula, double x)
{
    for (mpfr_prec_t precision = PRECISION; precision <= LAST_PRECISION; precision *= 2) {
        evaluator_reset(evaluator, precision);
        const struct node_state *const state = evaluate(evaluator, formula, &(struct place){.value = {x}});
        if (state->status == VALUE_UNDEFINED)
            break;
        if (state->status == VALUE_UNKNOWN)
            continue;
        const interval range = enclosure_range(&evaluator->domain, state->value);
        const unsigned signs = interval_signs(range);
        const double lo = mpfr_get_d(range->lo.value, MPFR_RNDN), hi = mpfr_get_d(range->hi.value, MPFR_RNDN);
        if (signs & MAY_BE_ZERO) {
            if (fmax(-lo, hi) < 0x1p-900)
                return 0;
        } else if (lo == hi || interval_is_narrow(&evaluator->arena, range, ACCURATE_BITS)) {
            return signs == MAY_BE_POSITIVE ? fmax(lo, 0x1p-1074) : fmin(hi, -0x1p-1074);
        }
    }
    return NAN;
}

double gap_at(struct evaluator *evaluator, const struct formula *difference, enum gap_kind kind, double x)
{
    const double value = formula_at(evaluator, difference, x);
    return kind == GAP_BELOW ? -value : fabs(value);
}

static void try_point(struct search *search, double x)
{
    if (isnan(search->gap.size))
        return;
    const double size = gap_at(&search->point, search->formula, search->kind, x);
    if (!(size <= search->gap.size) || (size == search->gap.size && x < search->gap.at)) {
        search->gap.size = size;
        search->gap.at = x + 0.0;
    }
}

/* The greatest member of the interval, or of its negation. */
static double greatest(interval values, bool negated)
{
    const double end = negated ? -mpfr_get_d(values->lo.value, MPFR_RNDD) : mpfr_get_d(values->hi.value, MPFR_RNDU);
    return isnan(end) ? INFINITY : end;
}

static double term_size(const struct series *series, int k)
{
    return k < series->length ? fmax(greatest(series->term[k], false), greatest(series->term[k], true)) : 0;
}

/* For |t| <= 1, the terms past the second add at most `rest` t^2, so a parabola lies over the series. */
static double parabola_bound(const struct series *series, double rest, bool negated)
{
    const double slope = term_size(series, 1);
    const double bend = (series->length > 2 ? greatest(series->term[2], negated) : 0) + rest;
    const double rise = slope < -2 * bend ? slope / (-4 * bend) * slope : slope + bend;
    return greatest(series->term[0], negated) + rise;
}

static const struct node_state *evaluate_between(struct search *search, struct difference_view view, double lo,
                                                 double hi)
{
    evaluator_reset(&search->range, PRECISION);
    struct interval *const range = interval_new(&search->range.arena);
    mpfr_set_d(range->lo.value, lo, MPFR_RNDD);
    mpfr_set_d(range->hi.value, hi, MPFR_RNDU);
    mpfr_sub_d(range->lo.value, range->lo.value, view.origin, MPFR_RNDD);
    mpfr_sub_d(range->hi.value, range->hi.value, view.origin, MPFR_RNDU);
    range->lo.open = range->hi.open = true;
    return evaluate(&search->range, view.formula,
                    &(struct place){.value = {0, view.origin}, .ranging = INPUT_X, .range = range});
}

/* For a centre in the range that was last evaluated. The view's origin is that centre, or zero. */
static bool expand_at(struct search *search, struct difference_view view, double centre, double step, int terms,
                      struct series *series)
{
    evaluator_reset(&search->point, PRECISION);
    const struct place place = {.value = {centre - view.origin, view.origin}};
    return evaluate(&search->point, view.formula, &place)->status == VALUE_KNOWN &&
           series_expand(view.formula, &search->range, &search->point, INPUT_X, step, terms, series);
}

static double taylor_bound(struct search *search, struct difference_view view, double lo, double hi)
{
    const double centre = lo / 2 + hi / 2, step = fmax(hi - centre, centre - lo);
    struct series everywhere, series;
    if (!(lo < centre && centre < hi) ||
        !series_expand(view.formula, &search->range, &search->range, INPUT_X, step, TERMS, &everywhere) ||
        !expand_at(search, view, centre, step, TERMS - 1, &series))
        return INFINITY;
    double rest = term_size(&everywhere, TERMS - 1);
    for (int k = 3; k < TERMS - 1; k++)
        rest += term_size(&series, k);
    const double below = parabola_bound(&series, rest, true), above = parabola_bound(&series, rest, false);
    if (isnan(below) || isnan(above))
        return INFINITY;
    return search->kind == GAP_BELOW ? below : fmax(below, above);
}

static bool only_steps_are_unknown(const struct evaluator *range, const struct expr *expr)
{
    for (size_t id = 0; id < expr->count; id++) {
        const struct node *const node = &expr->nodes[id];
        bool origin = range->states[id].epoch == range->epoch && range->states[id].status != VALUE_KNOWN;
        for (int i = 0; origin && i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++) {
            const struct node_state *const operand = &range->states[node->operand[i]];
            origin = operand->epoch != range->epoch || operand->status == VALUE_KNOWN;
        }
        if (origin && !op_is_comparison(node->op) && node->op != OP_WHERE && !op_is(node->op, FAMILY_TO_INTEGER) &&
            !op_is(node->op, FAMILY_ROUNDING))
            return false;
    }
    return true;
}

/* A bound up to this leaves nothing to find. */
static double settled(const struct search *search)
{
    return fmax(search->gap.size, 0) * (1 + close_enough);
}

static double bound_between(struct search *search, struct difference_view view, double lo, double hi)
{
    const struct node_state *const state = evaluate_between(search, view, lo, hi);
    if (state->status != VALUE_KNOWN)
        return INFINITY;
    const interval values = enclosure_range(&search->range.domain, state->value);
    const double bound = fmax(greatest(values, true), search->kind == GAP_BELOW ? -INFINITY : greatest(values, false));
    return bound > settled(search) ? fmin(bound, taylor_bound(search, view, lo, hi)) : bound;
}

/* Powers of x keep a tail apart from its limit, but lose (x - c)^2 near c; powers of x - centre do the reverse. */
static void add_part(struct search *search, double lo, double hi)
{
    struct search_part part = {lo, hi, bound_between(search, (struct difference_view){search->formula, 0}, lo, hi),
                               false};
    part.jumps = search->range.states[search->formula->root].status != VALUE_KNOWN &&
                 only_steps_are_unknown(&search->range, search->formula->expr);
    if (part.bound > settled(search))
        part.bound = fmin(part.bound,
                          bound_between(search, (struct difference_view){&search->shifted, lo / 2 + hi / 2}, lo, hi));
    APPEND(search->parts, search->count, part);
}

/* Zero, then powers of two, then short fractions: kinks tend to lie there, and a kink at an end costs nothing. */
static double split_point(double lo, double hi)
{
    if (lo < 0 && hi > 0)
        return 0;
    if (hi <= 0)
        return -split_point(-hi, -lo);
    if (lo == 0)
        return ldexp(1, hi > 64 ? 3 : ilogb(hi) - 3);
    if (lo < hi / 16)
        return ldexp(1, (ilogb(lo) + ilogb(hi)) / 2);
    const double grain = ldexp(1, ilogb(hi - lo) - 1);
    return rint((lo / 2 + hi / 2) / grain) * grain;
}

/* Removes the part with the highest bound; of those without one, the widest. */
static struct search_part take_highest(struct search *search)
{
    struct search_part *highest = search->parts;
    for (struct search_part *part = search->parts; part < search->parts + search->count; part++)
        if (part->bound > highest->bound ||
            (part->bound == highest->bound && part->hi - part->lo > highest->hi - highest->lo))
            highest = part;
    const struct search_part taken = *highest;
    *highest = search->parts[--search->count];
    return taken;
}

static void branch_and_bound(struct search *search, double narrowest)
{
    for (int splits = 0; search->count > 0 && isfinite(search->gap.size); splits++) {
        const struct search_part part = take_highest(search);
        const double middle = split_point(part.lo, part.hi);
        const bool done = part.bound <= settled(search) + (splits < STRICT_SPLITS ? 0 : negligible);
        if (done || splits == MOST_SPLITS) {
            search->gap.bound = fmax(search->gap.bound, part.bound);
            return;
        }
        if (part.lo < middle && middle < part.hi && part.hi - part.lo > narrowest) {
            try_point(search, middle);
            add_part(search, part.lo, middle);
            add_part(search, middle, part.hi);
        } else if (!part.jumps) { /* The two sides of a jump this narrow are its ends, which were tried. */
            search->gap.bound = fmax(search->gap.bound, part.bound);
        }
    }
}

/* Values place a smooth peak only to the square root of their precision, so Newton's method on d' finishes. */
static void centre_on_peak(struct search *search, double lo, double hi)
{
    const struct difference_view view = {search->formula, 0};
    for (int i = 0; i < NEWTON_STEPS; i++) {
        const double x = search->gap.at;
        struct series series;
        if (evaluate_between(search, view, nextafter(x, -INFINITY), nextafter(x, INFINITY))->status != VALUE_KNOWN ||
            !expand_at(search, view, x, 1, 3, &series) || series.length < 3)
            return;
        const double next = x - greatest(series.term[1], false) / (2 * greatest(series.term[2], false));
        if (!(lo <= next && next <= hi))
            return;
        const double size = gap_at(&search->point, search->formula, search->kind, next);
        if (!(size >= search->gap.size * (1 - rounding_slack)))
            return;
        search->gap.size = size;
        search->gap.at = next + 0.0;
    }
}

static node_id shift_input(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    const node_id copy = expr_copy_node(to, from, id, operand);
    return from->nodes[id].op == OP_INPUT ? expr_op2(to, OP_ADD, expr_input(to, INPUT_U), copy) : copy;
}

struct gap gap_search(const struct formula *difference, enum gap_kind kind, double lo, double hi)
{
    struct search search = {.formula = difference, .kind = kind, .gap = {-INFINITY, lo, -INFINITY}};
    search.shifted.expr = expr_new(SHARE_REPEATS);
    search.shifted.root = expr_rewrite(search.shifted.expr, difference->expr, difference->root, shift_input);
    try_point(&search, lo);
    try_point(&search, hi);
    if (lo < hi)
        add_part(&search, lo, hi);
    branch_and_bound(&search, finest * fmin(1, hi - lo));
    if (isfinite(search.gap.size) && search.gap.size > 0) {
        centre_on_peak(&search, lo, hi);
        /* Many differences are even or odd; the lower of the twin peaks is the one to name. */
        if (-search.gap.at >= lo && search.gap.at > 0)
            try_point(&search, -search.gap.at);
    }
    search.gap.bound = fmax(search.gap.bound, search.gap.size);
    evaluator_free(&search.range);
    evaluator_free(&search.point);
    expr_free(search.shifted.expr);
    free(search.parts);
    return search.gap;
}
