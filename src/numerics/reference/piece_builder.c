#include "numerics/reference/piece_builder.h"

#include "base/number.h"
#include "numerics/exact/laurent.h"
#include "numerics/exact/normal_form.h"
#include "numerics/reference/piece_head.h"

#include <math.h>
#include <stdlib.h>

enum {
    HEAD_BITS = 24,            /* a head is kept while the tail is this far below it */
    TAIL_BITS = 22,            /* then the tail is itself good to this many bits, */
    LAST_TAIL_BIT = 100,       /* until it is this far below r */
    SHORT_PIECE = 32,          /* or the piece is so many steps from zero that halving it costs too much */
    MAX_EXPANDED_NODES = 2000, /* a larger formula's series would take too much memory */
    MAX_POWERED_NODES = 250,   /* and so would its powers of a small variable */
    FAST_WAVE_EXPONENT = 6,    /* for a sine of more than 2^6, pieces cost more than they save */
    TRIED_INPUTS = 128,
    SHORT_SERIES = 5,
    SHORT_SERIES_EXPONENT = -12,
};

static const double unit_roundoff = 0x1p-53, negligible = 0x1p-700;
/* Covers the roundings in summing a bound, and the second-order terms of Horner's rule. */
static const double safety = 1 + 0x1p-20;

void piece_builder_free(struct piece_builder *builder)
{
    evaluator_free(&builder->range);
    evaluator_free(&builder->centre);
}

/* With this as its coefficient, a loose enclosure of a negligible tail does not invent an error. */
static double end_nearer_zero(interval term)
{
    const double lo = mpfr_get_d(term->lo.value, MPFR_RNDN), hi = mpfr_get_d(term->hi.value, MPFR_RNDN);
    if (lo > negligible)
        return lo;
    return hi < -negligible ? hi : 0;
}

double piece_set_polynomial(struct piece *piece, struct arena *arena, const struct series *series, int terms)
{
    double error = 0;
    piece->terms = terms;
    piece->steepest = 0;
    for (int k = 0; k < terms; k++) {
        const interval term = series->term[k];
        const double nearest = end_nearer_zero(term);
        if (isinf(nearest))
            return INFINITY;
        piece->coefficient[k] = nearest;
        piece->steepest += k * fabs(nearest) * safety;
        /* Horner's rule rounds the term in t^k at most 2k + 1 times; joining it to a head costs 4 more. */
        error += interval_magnitude(interval_subtract(arena, term, interval_of(arena, nearest))) +
                 (2 * k + 1 + 4 * (piece->kind == PIECE_HEADED)) * unit_roundoff * fabs(nearest);
    }
    return error * safety + negligible;
}

static double least_magnitude(interval range)
{
    if (interval_signs(range) & MAY_BE_ZERO)
        return 0;
    return fmin(fabs(mpfr_get_d(range->lo.value, MPFR_RNDZ)), fabs(mpfr_get_d(range->hi.value, MPFR_RNDZ)));
}

static bool is_short(const struct piece *piece)
{
    return fabs(piece->centre) * piece->inverse_step > (double)SHORT_PIECE;
}

/* The largest bound that is of use, if |r| is at least `size`. */
static double tolerance(const struct piece *piece, double size)
{
    const double enough = size * power_of_two(-PIECE_BITS);
    if (piece->kind == PIECE_PLAIN || is_short(piece))
        return enough;
    return fmin(enough, fmax(piece->tail_size * power_of_two(-TAIL_BITS), size * power_of_two(-LAST_TAIL_BIT)));
}

/* At least |polynomial - its constant term| plus the bound. */
static double variation(const struct piece *piece)
{
    double sum = piece->bound;
    for (int k = 1; k < piece->terms; k++)
        sum += fabs(piece->coefficient[k]);
    return sum * safety;
}

/* The polynomial often knows more of the size and sign than the enclosure did. Returns whether its bound is of use. */
static bool assess(struct piece *piece, interval range)
{
    const double least = fabs(piece->coefficient[0]) - variation(piece);
    if (piece->kind == PIECE_PLAIN)
        return piece->bound <= tolerance(piece, fmax(least_magnitude(range), least));
    if (least > 0)
        piece->sign = piece->coefficient[0] > 0 ? 1 : -1;
    piece->tail_size = fmin(piece->tail_size, (fabs(piece->coefficient[0]) + variation(piece)) * safety);
    return piece->bound <= tolerance(piece, least_magnitude(range));
}

/* Without the tail's sign, inputs whose head is a rounding boundary all go to MPFR, so more terms are worth trying. */
static bool is_complete(const struct piece *piece)
{
    return piece->kind == PIECE_PLAIN || (piece->kind == PIECE_HEADED && piece->sign);
}

/* Makes the candidate the best so far, if it is accurate and does more than the last. */
static void consider(struct piece *best, struct piece *candidate, interval range)
{
    if (assess(candidate, range) && (best->kind == PIECE_NONE || is_complete(candidate)))
        *best = *candidate;
}

/* Gives the piece a head, if doubles can evaluate it and it is nearly all of the value. */
static bool try_head(struct piece *piece, const struct enclosure *head, interval tail, interval range)
{
    if ((interval_signs(tail) != MAY_BE_ZERO && interval_top(tail) + HEAD_BITS > interval_bottom(range)) ||
        !piece_set_head_throughout(piece, head))
        return false;
    piece->sign = interval_sign(tail);
    piece->tail_size = interval_magnitude(tail);
    return true;
}

/* Gives the piece as much of the value's head as it can use, and returns that part. */
static struct enclosure take_head(struct piece *piece, const struct domain *domain, struct enclosure value,
                                  interval range)
{
    const struct enclosure candidates[] = {enclosure_head(value), enclosure_leading_term(domain, value)};
    for (int i = 0; i < 2; i++)
        if (try_head(piece, &candidates[i], enclosure_range(domain, enclosure_subtract(domain, value, candidates[i])),
                     range))
            return candidates[i];
    return (struct enclosure){0};
}

/* Taylor's theorem bounds what n terms leave out by the next coefficient over the whole range. */
static double remainder_after(const struct series *everywhere, int n)
{
    return n < everywhere->length ? interval_magnitude(everywhere->term[n]) * safety : 0;
}

/* The fewest terms, from `least` on, whose remainder may be small enough; `terms` if there are none. */
static int fewest_terms(const struct piece *piece, const struct series *everywhere, interval range, int least,
                        int terms)
{
    int n = least;
    while (n < terms && !(remainder_after(everywhere, n) <= tolerance(piece, interval_magnitude(range))))
        n++;
    return n;
}

static void fit(struct piece *best, struct piece *piece, struct arena *arena, const struct series *at_centre,
                const struct series *everywhere, interval range, int first, int terms)
{
    for (int n = first; n < terms && !is_complete(best); n++) {
        piece->bound = piece_set_polynomial(piece, arena, at_centre, n) + remainder_after(everywhere, n);
        consider(best, piece, range);
    }
}

static void expand(struct piece *best, struct piece *piece, struct piece_builder *builder,
                   const struct formula *formula, struct place place, const struct enclosure *head, interval range,
                   int terms)
{
    const double step = 1 / piece->inverse_step;
    struct series everywhere, at_centre;
    if (!series_expand(formula, &builder->range, &builder->range, place.ranging, step, terms, &everywhere))
        return;
    struct arena *arena = &builder->range.arena;
    const struct series head_series = series_of_head(arena, head, interval_of(arena, piece->centre), step);
    const int first = fewest_terms(piece, &everywhere, range, head_series.length, terms);
    if (first == terms)
        return;

    evaluator_reset(&builder->centre, arena->precision);
    arena = &builder->centre.arena;
    place.value[place.ranging] = piece->centre;
    place.range = NULL;
    if (evaluate(&builder->centre, formula, &place)->status != VALUE_KNOWN ||
        !series_expand(formula, &builder->range, &builder->centre, place.ranging, step, terms - 1, &at_centre))
        return;
    for (int k = 0; k < terms - 1; k++) {
        if (k >= at_centre.length)
            at_centre.term[k] = interval_new(arena);
        if (k < head_series.length)
            at_centre.term[k] = interval_subtract(arena, at_centre.term[k], head_series.term[k]);
    }
    fit(best, piece, arena, &at_centre, &everywhere, range, first, terms);
}

/* Beyond every format's reach, only the sign matters. */
static bool settle_remote(struct piece *piece, interval range)
{
    if (interval_sign(range) && interval_top(range) < VANISHING_EXPONENT) {
        piece->kind = PIECE_HEADED;
        piece->sign = interval_sign(range);
        piece->bound = piece->tail_size = fmax(interval_magnitude(range), power_of_two(-PROXY_EXPONENT));
        return true;
    }
    if (interval_bottom(range) > HUGE_EXPONENT) {
        piece->terms = 1;
        piece->coefficient[0] = interval_sign(range) * power_of_two(HUGE_EXPONENT) * (1 + power_of_two(-GRID_BITS));
        return true;
    }
    return false;
}

/* Whether the bound leaves any of a plain piece's first inputs undecided, which by chance is one input in millions. */
static bool stays_near_grid(const struct piece *piece)
{
    for (int i = 1; i <= TRIED_INPUTS; i++) {
        const double t = (piece->lo + i * piece_input_grain(piece, piece->lo) - piece->centre) * piece->inverse_step;
        double value = 0;
        for (int k = piece->terms - 1; k >= 0; k--)
            value = value * t + piece->coefficient[k];
        const double cell = power_of_two(exponent_of(value) + 1 - GRID_BITS);
        if (fabs(value - rint(value / cell) * cell) <= piece->bound)
            return true;
    }
    return false;
}

/* A long range may only need halving. A piece that does not know its side of the grid sends its inputs to MPFR. */
static bool falls_short(const struct piece *piece)
{
    if (piece->kind == PIECE_NONE)
        return is_short(piece);
    return piece->kind == PIECE_PLAIN ? stays_near_grid(piece) : !piece->sign && piece->bound > 0;
}

/* Tries the formula's powers of a small variable, which may find a head or an accuracy that the enclosure lost. */
static void expand_in_powers(struct piece *best, const struct piece *none, struct evaluator *evaluator,
                             const struct formula *formula)
{
    struct laurent_variable s;
    struct laurent value;
    if (!variable_find(&evaluator->domain, &s) || !laurent_expand(&s, formula, evaluator, &value))
        return;
    const interval range = laurent_range(&s, &value);
    struct piece piece = *none, found = *none;
    piece.kind = PIECE_PLAIN;
    const bool remote = settle_remote(&piece, range);
    for (int count = HEAD_TERMS; !remote && count > 0 && piece.kind == PIECE_PLAIN; count--) {
        const struct enclosure head = laurent_head(&s, &value, count);
        const struct laurent rest = laurent_without(&s, &value, head);
        if (try_head(&piece, &head, laurent_range(&s, &rest), range))
            value = rest;
    }
    if (remote || value.coefficients.length == 0) {
        *best = piece;
        return;
    }
    if (best->kind != PIECE_NONE && !piece.sign)
        return;
    struct arena *const arena = &evaluator->arena;
    const double step = 1 / piece.inverse_step;
    const struct series everywhere = laurent_series(&s, &value, evaluator->domain.x, step);
    const int first = fewest_terms(&piece, &everywhere, range, 1, MAX_SERIES_TERMS);
    if (first < MAX_SERIES_TERMS) {
        const struct series at_centre = laurent_series(&s, &value, interval_of(arena, piece.centre), step);
        fit(&found, &piece, arena, &at_centre, &everywhere, range, first, MAX_SERIES_TERMS);
    }
    /* A head that is known to be there is worth halving a long piece for. */
    if (found.kind != PIECE_NONE || !is_short(&piece))
        *best = found;
}

/* The enclosure is itself a polynomial with an error, and often good enough. */
static void take_enclosure(struct piece *best, struct piece *piece, const struct domain *domain, struct enclosure rest,
                           interval range)
{
    struct arena *const arena = domain->arena;
    struct series direct = series_constant(enclosure_range(domain, rest));
    if (!piece_spans_binades(piece)) {
        direct = series_of_head(arena, &rest, interval_of(arena, piece->centre), 1 / piece->inverse_step);
        direct.term[0] = interval_add(arena, direct.term[0], enclosure_range(domain, enclosure_tail(rest)));
    }
    piece->bound = piece_set_polynomial(piece, arena, &direct, direct.length);
    consider(best, piece, range);
}

/* For a formula that the builder has evaluated over the place's range, to a known value. */
static struct piece fit_formula(struct piece_builder *builder, const struct formula *formula, struct place place,
                                const struct piece *none)
{
    const struct domain *const domain = &builder->range.domain;
    const struct enclosure value = builder->range.states[formula->root].value;
    const interval range = enclosure_range(domain, value);
    struct piece piece = *none, best = *none;
    piece.kind = PIECE_PLAIN;
    if (settle_remote(&piece, range))
        return piece;

    const struct enclosure head = take_head(&piece, domain, value, range);
    const struct enclosure rest = enclosure_subtract(domain, value, head);
    if (!rest.tail && !enclosure_has_head(&rest))
        return piece;
    take_enclosure(&best, &piece, domain, rest, range);
    if (piece_spans_binades(none) || none->final)
        return falls_short(&best) ? *none : best;
    if (formula->expr->count > MAX_EXPANDED_NODES)
        return best;
    if (!is_complete(&best) && exponent_of(none->centre) < SHORT_SERIES_EXPONENT)
        expand(&best, &piece, builder, formula, place, &head, range, SHORT_SERIES);
    if (!is_complete(&best))
        expand(&best, &piece, builder, formula, place, &head, range, MAX_SERIES_TERMS);
    const bool cancels = best.kind == PIECE_NONE && !interval_sign(range);
    if ((cancels || falls_short(&best)) && formula->expr->count <= MAX_POWERED_NODES)
        expand_in_powers(&best, none, &builder->range, formula);
    return best;
}

/* Whether cancellation may be why the evaluated formula got no piece: it has a small exponential, or not even a sign.
 * Once for each binade it is worth a try in any case. */
static bool may_cancel(const struct evaluator *evaluator, const struct formula *formula, const struct piece *none)
{
    if (piece_is_one_binade(none))
        return true;
    for (node_id id = 0; id <= formula->root; id++)
        if (evaluator->states[id].epoch == evaluator->epoch && evaluator->states[id].small_exp &&
            evaluator->states[id].varies)
            return true;
    const struct node_state *const root = &evaluator->states[formula->root];
    return (!piece_spans_binades(none) || none->final) && root->status == VALUE_KNOWN &&
           !interval_sign(enclosure_range(&evaluator->domain, root->value));
}

static bool has_fast_wave(const struct evaluator *evaluator, const struct formula *formula)
{
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        const struct node_state *const state = &evaluator->states[id];
        if ((node->op == OP_SIN || node->op == OP_COS) && state->epoch == evaluator->epoch && state->varies &&
            state->status == VALUE_KNOWN &&
            interval_bottom(enclosure_range(&evaluator->domain, evaluator->states[node->operand[0]].value)) >=
                FAST_WAVE_EXPONENT)
            return true;
    }
    return false;
}

struct piece piece_build(struct piece_builder *builder, const struct formula *formula, struct place place,
                         struct piece_cell cell)
{
    place = place_over(&builder->range, place, cell);
    const enum value_status status = evaluate(&builder->range, formula, &place)->status;
    struct piece none = piece_over(cell);
    none.final = has_fast_wave(&builder->range, formula);
    struct piece piece = none;
    if (status == VALUE_UNDEFINED) {
        piece.kind = PIECE_UNDEFINED;
        return piece;
    }
    if (status == VALUE_KNOWN)
        piece = fit_formula(builder, formula, place, &none);
    const bool wanting = (status == VALUE_KNOWN && falls_short(&piece)) ||
                         (piece.kind == PIECE_NONE && may_cancel(&builder->range, formula, &none));
    struct formula normal;
    if (!wanting || !normal_form(&builder->range, formula, &place, &normal))
        return piece;
    const struct piece other = fit_formula(builder, &normal, place, &none);
    expr_free(normal.expr);
    return other.kind != PIECE_NONE || !is_short(&none) ? other : piece;
}
