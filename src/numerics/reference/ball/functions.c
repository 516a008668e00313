#include "numerics/reference/ball/functions.h"

#include "base/memory.h"
#include "numerics/exact/doubles.h"
#include "numerics/reference/ball/exponential.h"
#include "numerics/vector/local_piece.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { PRECISION = 128 };

/* Within the first, four terms after the slope serve; within the second, two. */
static const double near_radius = 0x1p-11, nearest_radius = 0x1p-26;
static const double approach_from = 2;
static const struct ball unknown = {.head = NAN};

/* Near a limit, a function's own pieces are only accurate beside that limit. These forms give the distance from it to
 * full accuracy, which 1 - tanh(a)^2 needs: f(a) = limit + scale g / (1 + damping g), where g = through(rate a). */
struct approach {
    enum op through; /* OP_EXP or OP_ERFC */
    double rate, limit, scale, damping;
};

/* For positive arguments, and for negative ones. A scale of zero means no such form. */
static const struct approach approaches[OP_COUNT][2] = {
    [OP_EXP] = {{OP_EXP, 1, 0, 1, 0}, {OP_EXP, 1, 0, 1, 0}},
    [OP_EXPM1] = {{OP_EXP, 1, -1, 1, 0}, {OP_EXP, 1, -1, 1, 0}},
    [OP_SIGMOID] = {{OP_EXP, -1, 1, -1, 1}, {OP_EXP, 1, 0, 1, 1}},
    [OP_TANH] = {{OP_EXP, -2, 1, -2, 1}, {OP_EXP, 2, -1, 2, 1}},
    [OP_ERF] = {{OP_ERFC, 1, 1, -1, 0}, {OP_ERFC, -1, -1, 1, 0}},
    [OP_ERFC] = {[1] = {OP_ERFC, -1, 2, -1, 0}},
};

/* What is known of a function that is smooth at zero. */
struct smooth {
    struct ball_strip far[2]; /* its values beyond `far_from`, and below minus that */
    struct cursor cursor;
    struct near_zero near, nearest;
    double far_from;
};

struct ball_functions {
    struct ball_strip minus_one, log_two, inverse_log_two;
    const struct piece_cache *neighbour;
    const struct strip_loops *loops;
    struct piece_builder *builder;
    struct format fp32;
    struct smooth *smooth[OP_COUNT];
};

static struct ball ball_of_interval(struct arena *arena, interval value)
{
    return ball_of_enclosure(&(struct domain){arena, NULL}, enclosure_of_interval(value));
}

struct ball_functions *ball_functions_new(const struct piece_cache *neighbour, const struct strip_loops *loops,
                                          struct piece_builder *builder)
{
    struct ball_functions *const functions = allocate_aligned(1, sizeof *functions);
    functions->neighbour = neighbour;
    functions->loops = loops;
    functions->builder = builder;
    functions->fp32 = format_named("fp32");
    evaluator_reset(&builder->range, PRECISION);
    struct arena *const arena = &builder->range.arena;
    const interval log_two = interval_increasing(arena, mpfr_log, interval_of(arena, 2));
    strip_fill(loops, &functions->minus_one, (struct ball){.head = -1});
    strip_fill(loops, &functions->log_two, ball_of_interval(arena, log_two));
    strip_fill(loops, &functions->inverse_log_two, ball_of_interval(arena, interval_invert(arena, log_two)));
    return functions;
}

void ball_functions_free(struct ball_functions *functions)
{
    for (int op = 0; functions && op < OP_COUNT; op++)
        free(functions->smooth[op]);
    free(functions);
}

/* Taylor's theorem: the last coefficient is taken over the whole radius. Every function's value at zero is exact. */
static struct near_zero near_zero_of(struct evaluator *evaluator, enum op op, double radius, int terms)
{
    evaluator_reset(evaluator, PRECISION);
    struct arena *const arena = &evaluator->arena;
    struct series at_zero, around;
    if (!series_of_function(arena, op, (struct enclosure){0}, interval_new(arena), terms + 2, &at_zero) ||
        !series_of_function(arena, op, (struct enclosure){0}, interval_between(arena, -radius, radius), terms + 2,
                            &around) ||
        !interval_is_point(at_zero.term[0]))
        return (struct near_zero){.constant = NAN};
    struct near_zero near = {.terms = terms,
                             .constant = mpfr_get_d(at_zero.term[0]->lo.value, MPFR_RNDN),
                             .slope = ball_of_interval(arena, at_zero.term[1])};
    at_zero.term[terms + 1] = around.term[terms + 1];
    for (int k = 0; k < terms; k++) {
        near.lo[k] = mpfr_get_d(at_zero.term[k + 2]->lo.value, MPFR_RNDD);
        near.hi[k] = mpfr_get_d(at_zero.term[k + 2]->hi.value, MPFR_RNDU);
    }
    return near;
}

static struct ball ball_between(struct evaluator *evaluator, const struct formula *formula, double lo, double hi)
{
    evaluator_reset(evaluator, PRECISION);
    const struct place place = {.range = interval_between(&evaluator->arena, lo, hi)};
    const struct node_state *const state = evaluate(evaluator, formula, &place);
    return state->status == VALUE_KNOWN ? ball_of_enclosure(&evaluator->domain, state->value) : unknown;
}

static struct smooth *smooth_for(struct ball_functions *functions, enum op op)
{
    if (functions->smooth[op])
        return functions->smooth[op];
    struct smooth *const smooth = functions->smooth[op] = allocate_aligned(1, sizeof *smooth);
    struct evaluator *const evaluator = &functions->builder->range;
    struct piece_cache *const cache = piece_cache_of_function(functions->neighbour, op);
    const struct formula *const formula = piece_cache_formula(cache);
    smooth->cursor = (struct cursor){.formula = formula, .cache = cache, .inputs = &functions->fp32};
    smooth->near = near_zero_of(evaluator, op, near_radius, NEAR_ZERO_TERMS);
    smooth->nearest = near_zero_of(evaluator, op, nearest_radius, 2);
    smooth->far_from = function_has_small_exp(op) ? 340 : 0x1p120;
    strip_fill(functions->loops, &smooth->far[0], ball_between(evaluator, formula, smooth->far_from, INFINITY));
    strip_fill(functions->loops, &smooth->far[1], ball_between(evaluator, formula, -INFINITY, -smooth->far_from));
    return smooth;
}

static bool serves_balls(const struct piece *piece)
{
    return piece && piece->kind != PIECE_NONE && piece->kind != PIECE_UNDEFINED && piece->head_terms <= 1 &&
           piece->denominator == 1;
}

static double middle_in(const struct piece *piece, struct ball a)
{
    return ((a.head - piece->centre) + (a.lo + a.hi) * 0.5) * piece->inverse_step;
}

/* `value` is the polynomial at the ball's middle. Its slope in t is at most the sum of k |coefficient[k]|. */
static struct ball around_value(const struct piece *piece, struct ball a, double value)
{
    if (piece_is_huge(piece)) {
        const double least = power_of_two(HUGE_EXPONENT);
        return piece->coefficient[0] > 0 ? (struct ball){0, least, INFINITY} : (struct ball){0, -INFINITY, -least};
    }
    const double off_centre = ball_is_exact(a) ? 0 : (a.hi - a.lo) * 0.501 * piece->inverse_step + 0x1p-52;
    const double bound = piece->bound + piece->steepest * off_centre;
    if (piece->kind == PIECE_PLAIN)
        return (struct ball){value, -bound, bound};
    const double lo = value - bound, hi = value + bound;
    return (struct ball){piece->numerator[0], piece->sign > 0 && lo < 0 ? 0 : lo, piece->sign < 0 && hi > 0 ? 0 : hi};
}

static struct ball from_piece(const struct piece *piece, struct ball a)
{
    return serves_balls(piece) ? around_value(piece, a, local_value(piece, middle_in(piece, a))) : unknown;
}

/* The same for a run of lanes. Each step of Horner's rule waits for the last, so the lanes take their steps together.
 */
static void run_from_piece(const struct piece *piece, const struct ball_strip *a, size_t first, size_t end,
                           struct ball_strip *out)
{
    double t[STRIP + LANE_GROUP] = {0};
    for (size_t i = first; i < end; i++)
        t[i] = middle_in(piece, strip_lane(a, i));
    for (size_t group = first; group < end; group += LANE_GROUP) {
        double value[LANE_GROUP] = {0};
        for (int k = piece->terms - 1; k >= 0; k--)
#pragma GCC unroll 8
            for (size_t lane = 0; lane < LANE_GROUP; lane++)
                value[lane] = value[lane] * t[group + lane] + piece->coefficient[k];
        for (size_t i = group; i < size_min(end, group + LANE_GROUP); i++)
            strip_set(out, i, around_value(piece, strip_lane(a, i), value[i - group]));
    }
}

/* The float whose piece holds a real. */
static double input_before(double real)
{
    return truncated_to(real, FLT_MANT_DIG - 1);
}

/* NULL if no one piece holds all of the reals. */
static const struct piece *piece_between(struct ball_functions *functions, enum op op, double one, double other)
{
    const double first = input_before(one < other ? one : other), last = input_before(one < other ? other : one);
    const struct piece *const piece = cursor_find(&smooth_for(functions, op)->cursor, functions->builder, first);
    return piece_covers(piece, first, last) ? piece : NULL;
}

static struct ball scaled(double factor, struct ball a)
{
    return (struct ball){factor * a.head, factor * (factor > 0 ? a.lo : a.hi), factor * (factor > 0 ? a.hi : a.lo)};
}

/* The quotient adds two roundings to the exponential's error, and does not magnify it. */
static struct ball from_approach(struct ball_functions *functions, const struct approach *form, struct ball a,
                                 double least, double greatest)
{
    a = scaled(form->rate, a);
    struct ball distance;
    if (form->through == OP_EXP) {
        const struct rough_real g = exponential_of(a);
        const double value = g.value / (1 + form->damping * g.value), bound = value * (g.error + 0x1p-51);
        distance = (struct ball){0, value - bound, value + bound};
    } else {
        distance = from_piece(piece_between(functions, form->through, form->rate * least, form->rate * greatest), a);
        distance = (struct ball){0, distance.head + distance.lo, distance.head + distance.hi};
    }
    distance = scaled(form->scale, distance);
    return (struct ball){form->limit, distance.lo, distance.hi};
}

/* Lane by lane, for arguments that are neither near zero nor far from it. */
static lane_set in_between(struct ball_functions *functions, enum op op, const struct ball_strip *a, lane_set lanes,
                           struct ball_strip *out, size_t n)
{
    struct strip_ends ends;
    functions->loops->ends(a, &ends, n);
    lane_set undefined = 0;
    while (lanes) {
        const size_t i = take_lane(&lanes);
        const struct ball ball = strip_lane(a, i);
        const struct approach *const form = &approaches[op][ball.head < 0];
        if (!(fabs(ball.head) > 0)) {
            strip_set(out, i, unknown);
        } else if (form->scale != 0 && fabs(ball.head) >= approach_from) {
            strip_set(out, i, from_approach(functions, form, ball, ends.least[i], ends.greatest[i]));
        } else {
            const struct piece *const piece = piece_between(functions, op, ends.least[i], ends.greatest[i]);
            undefined |= piece && piece->kind == PIECE_UNDEFINED ? only_lane(i) : 0;
            if (!serves_balls(piece)) {
                strip_set(out, i, unknown);
                continue;
            }
            size_t end = i + 1;
            while (end < n && lanes >> end & 1 && piece_covers(piece, ends.least[end], ends.greatest[end]) &&
                   (form->scale == 0 || fabs(a->head[end]) < approach_from) && a->head[end] != 0)
                end++;
            run_from_piece(piece, a, i, end, out);
            lanes &= ~first_lanes(end);
        }
    }
    return undefined;
}

static lane_set smooth_at_zero(struct ball_functions *functions, enum op op, const struct ball_strip *a,
                               struct ball_strip *out, size_t n)
{
    const struct strip_loops *const loops = functions->loops;
    const struct smooth *const smooth = smooth_for(functions, op);
    const bool wave = op == OP_SIN || op == OP_COS;
    const lane_set all = first_lanes(n), near = loops->within(a, near_radius, n);
    const struct lane_signs far = wave || near == all ? (struct lane_signs){0} : loops->beyond(a, smooth->far_from, n);
    if (far.positive == all || far.negative == all) {
        *out = smooth->far[far.negative == all];
        return 0;
    }
    const lane_set between = all & ~(near | far.positive | far.negative);
    lane_set undefined = 0;
    if (near)
        loops->near_zero(loops->within(a, nearest_radius, n) == near ? &smooth->nearest : &smooth->near, a, out, n);
    for (lane_set left = far.positive | far.negative; left;) {
        const size_t i = take_lane(&left);
        strip_set(out, i, strip_lane(&smooth->far[far.negative >> i & 1], i));
    }
    if (between && wave) {
        struct ball_strip sine;
        loops->sine(op, a, near ? &sine : out, n);
        if (near)
            loops->select(near, out, &sine, out, n);
    } else if (between) {
        undefined = in_between(functions, op, a, between, out, n);
    }
    loops->settle(out, n);
    return undefined;
}

/* log(2^k m) = k log(2) + log1p(m - 1), with m from 3/4 to 3/2. */
static lane_set logarithm(struct ball_functions *functions, enum op op, const struct ball_strip *a,
                          struct ball_strip *out, size_t n)
{
    const struct strip_loops *const loops = functions->loops;
    struct ball_strip k, m;
    for (size_t i = 0; i < n; i++) {
        const int exponent = a->head[i] > 0 ? exponent_of(a->head[i] * (4.0 / 3)) : 0;
        const double scale = a->head[i] > 0 ? power_of_two(-exponent) : NAN;
        strip_set(&k, i, (struct ball){.head = exponent});
        strip_set(&m, i, (struct ball){a->head[i] * scale, a->lo[i] * scale, a->hi[i] * scale});
    }
    loops->add(&m, &functions->minus_one, &m, n);
    smooth_at_zero(functions, OP_LOG1P, &m, out, n);
    if (op == OP_LOG2)
        loops->multiply(out, &functions->inverse_log_two, out, n);
    else
        loops->multiply(&k, &functions->log_two, &k, n);
    loops->add(&k, out, out, n);
    const struct lane_signs signs = loops->signs(a, n);
    return signs.negative | signs.zero;
}

lane_set ball_function(struct ball_functions *functions, enum op op, const struct ball_strip *a, struct ball_strip *out,
                       size_t n)
{
    if (op == OP_LOG || op == OP_LOG2)
        return logarithm(functions, op, a, out, n);
    if (op != OP_SQRT)
        return smooth_at_zero(functions, op, a, out, n);
    functions->loops->square_root(a, out, n);
    return functions->loops->signs(a, n).negative;
}

lane_set ball_power(struct ball_functions *functions, const struct ball_strip *base, const struct ball_strip *exponent,
                    struct ball_strip *out, size_t n)
{
    const struct strip_loops *const loops = functions->loops;
    const struct lane_signs signs = loops->signs(base, n);
    struct ball_strip size, product;
    struct strip_ends ends;
    loops->ends(exponent, &ends, n);
    const struct lane_signs exponent_signs = loops->signs(exponent, n);
    lane_set undefined = signs.zero & exponent_signs.negative, odd = 0, unsure = 0;
    for (lane_set left = signs.negative; left;) {
        const size_t i = take_lane(&left);
        const double least = ends.least[i], whole = floor(least);
        if (least != whole && ends.greatest[i] < whole + 1)
            undefined |= only_lane(i);
        else if (!ball_is_exact(strip_lane(exponent, i)))
            unsure |= only_lane(i);
        else if (floor(whole / 2) * 2 != whole)
            odd |= only_lane(i);
    }
    if (undefined != first_lanes(n)) {
        loops->negate(base, &size, n);
        loops->select(signs.negative, &size, base, &size, n);
        logarithm(functions, OP_LOG, &size, &product, n);
        loops->multiply(exponent, &product, &product, n);
        smooth_at_zero(functions, OP_EXP, &product, out, n);
    }
    if (odd) {
        loops->negate(out, &product, n);
        loops->select(odd, &product, out, out, n);
    }
    for (lane_set left = undefined | unsure | signs.zero; left;) {
        const size_t i = take_lane(&left);
        strip_set(out, i, signs.zero & exponent_signs.positive & only_lane(i) ? (struct ball){0} : unknown);
    }
    return undefined;
}
