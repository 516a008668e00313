#include "numerics/reference/fast_reference.h"

#include "base/memory.h"
#include "numerics/exact/doubles.h"
#include "numerics/reference/ball/evaluator.h"
#include "numerics/reference/linear.h"

#include <math.h>
#include <stdlib.h>

enum {
    MANY_IN_BINADE = 8, /* undecided inputs, for which it pays to look at their binade as a whole */
    ULP_BITS = 21,      /* a ball is no wider than 2^-21 ULP, */
    LEAST_BITS = 38,    /* and narrower in a narrow format, where that costs nothing */
};

struct fast_reference *fast_reference_new(struct piece_cache *cache, enum input ranging, const struct format *inputs,
                                          const struct format *format, const struct lanes *lanes)
{
    struct fast_reference *const reference = allocate_aligned(1, sizeof *reference);
    const struct formula *const formula = piece_cache_formula(cache);
    reference->lanes = lanes;
    reference->format = format;
    reference->cursor = reference->long_cursor = (struct cursor){
        .formula = formula, .cache = ranging == INPUT_X ? cache : NULL, .place.ranging = ranging, .inputs = inputs};
    reference->long_cursor.long_only = true;
    reference->balls = ball_evaluator_new(cache, 1U << ranging, lanes, &reference->builder);
    if (ranging != INPUT_X)
        reference->wide_balls = ball_evaluator_new(cache, 1U << ranging, lanes, &reference->builder);
    reference->level = ranging != INPUT_X && !(formula->expr->nodes[formula->root].depends >> ranging & 1);
    reference->proportional = ranging != INPUT_X && is_proportional(formula, ranging);
    return reference;
}

void fast_reference_free(struct fast_reference *reference)
{
    if (!reference)
        return;
    ball_evaluator_free(reference->balls);
    ball_evaluator_free(reference->wide_balls);
    piece_builder_free(&reference->builder);
    free(reference);
}

void fast_reference_fix(struct fast_reference *reference, const double input[INPUT_COUNT])
{
    struct cursor *const cursor = &reference->cursor;
    if (cursor->cache)
        return;
    cursor_fix(cursor, input);
    cursor_fix(&reference->long_cursor, input);
    ball_evaluator_fix(reference->balls, input);
    ball_evaluator_fix(reference->wide_balls, input);
    reference->undecidable = (struct undecidable_runs){0};
    reference->near_zero[0].is_sought = reference->near_zero[1].is_sought = false;
    if (reference->level)
        reference->constant = reference_at(&reference->builder.centre, cursor->formula, input, reference->format);
    else if (reference->proportional)
        reference->linear = linear_piece(&reference->builder.centre, cursor->formula, cursor->place, cursor->inputs);
}

/* With several inputs a piece serves only one value of the others, so none is built until balls have failed. */
static const struct piece *first_piece(struct fast_reference *reference, double x)
{
    struct cursor *const cursor = &reference->long_cursor;
    if (cursor->piece && cursor->piece->kind != PIECE_NONE && piece_covers(cursor->piece, x, x))
        return cursor->piece;
    if (!cursor->cache || is_known_undecidable(&reference->undecidable, x))
        return NULL;
    return cursor_find(cursor, &reference->builder, x);
}

const struct piece *fast_reference_plan(struct fast_reference *reference, double lo, double hi)
{
    const struct piece *const piece = first_piece(reference, lo);
    if (!piece || piece->kind == PIECE_NONE || !piece_covers(piece, lo, hi))
        return NULL;
    reference->planned = *piece;
    return &reference->planned;
}

static void fill(const struct fast_reference *reference, struct exact_result exact, size_t n, double *value,
                 double *rest)
{
    reference->lanes->ramp(value, exact.value, 0, n);
    reference->lanes->ramp(rest, exact.rest, 0, n);
}

/* This and the next give VALUE_UNKNOWN to the inputs that they do not decide, and count those. */
static size_t from_piece(struct fast_reference *reference, const struct piece *piece, const double *x, size_t n,
                         double *value, double *rest)
{
    if (piece->kind == PIECE_NONE || piece->kind == PIECE_UNDEFINED) {
        fill(reference, (struct exact_result){NAN, piece->kind == PIECE_NONE ? VALUE_UNKNOWN : VALUE_UNDEFINED}, n,
             value, rest);
        return piece->kind == PIECE_NONE ? n : 0;
    }
    if (reference->lanes->approximate(piece, x, value, rest, reference->margin, n) > piece->bound)
        return 0;
    size_t unknown = 0;
    for (size_t i = 0; i < n; i++) {
        const double doubt = piece_doubt(piece, value[i]);
        if (reference->margin[i] > piece->bound ||
            reals_are_alike(reference->format, value[i] - doubt, value[i] + doubt))
            continue;
        value[i] = NAN;
        rest[i] = VALUE_UNKNOWN;
        unknown++;
    }
    return unknown;
}

static size_t from_balls(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    struct exact_result level;
    if (reference->wide_balls && n > STRIP && ball_evaluator_level(reference->wide_balls, x[0], x[n - 1], &level)) {
        fill(reference, level, n, value, rest);
        return 0;
    }
    const double *input[INPUT_COUNT] = {NULL};
    input[reference->cursor.place.ranging] = x;
    const double accuracy = fmin(power_of_two(-reference->format->precision - ULP_BITS), power_of_two(-LEAST_BITS));
    return ball_evaluator_run(reference->balls, input, n, reference->format, accuracy, value, rest);
}

static size_t reach(const struct piece *piece, const double *x, size_t n)
{
    return x[n - 1] <= piece->hi ? n : piece_reach(piece, x, n);
}

static bool is_unknown(double value, double rest)
{
    return exact_status((struct exact_result){value, rest}) == VALUE_UNKNOWN;
}

/* Copies what was found for the inputs that were left into the block, and leaves those that are still undecided. */
static void keep_findings(struct fast_reference *reference, double *value, double *rest)
{
    size_t kept = 0;
    for (size_t i = 0; i < reference->left.count; i++) {
        const size_t place = reference->left.place[i];
        value[place] = reference->left.value[i];
        rest[place] = reference->left.rest[i];
        reference->left.x[kept] = reference->left.x[i];
        reference->left.place[kept] = place;
        kept += is_unknown(value[place], rest[place]);
    }
    reference->left.count = kept;
}

/* How many of the inputs share the first one's binade. */
static size_t binade_reach(const double *x, size_t n)
{
    size_t count = 1;
    while (count < n && truncated_to(x[count], 0) == truncated_to(x[0], 0))
        count++;
    return count;
}

static void from_mpfr(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    struct place place = reference->cursor.place;
    struct exact_result exact = {0};
    place.value[place.ranging] = NAN;
    for (size_t i = 0; i < n; i++) {
        if (!is_unknown(value[i], rest[i]))
            continue;
        if (x[i] != place.value[place.ranging]) {
            place.value[place.ranging] = x[i];
            exact = reference_at(&reference->builder.centre, reference->cursor.formula, place.value, reference->format);
        }
        value[i] = exact.value;
        rest[i] = exact.rest;
    }
}

/* For inputs of one binade that balls did not decide. With several inputs, a short piece must serve many to pay. */
static void from_last_resorts(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    struct undecidable_runs *const runs = &reference->undecidable;
    const bool many = n >= MANY_IN_BINADE;
    struct cursor *cursor = &reference->long_cursor;
    if (cursor->cache || (cursor_find(cursor, &reference->builder, x[0])->kind == PIECE_NONE && many))
        cursor = cursor_informed(&reference->cursor, cursor);
    for (size_t done = 0, count; done < n && !(many && is_known_undecidable(runs, x[0])); done += count) {
        const struct piece *const piece = cursor_find(cursor, &reference->builder, x[done]);
        count = reach(piece, x + done, n - done);
        const size_t unknown = from_piece(reference, piece, x + done, count, value + done, rest + done);
        if (unknown && !(many && 2 * unknown > count &&
                         find_undecidable(runs, &reference->builder.range, cursor, reference->format, x[0])))
            from_mpfr(reference, x + done, count, value + done, rest + done);
    }
    if (many && is_known_undecidable(runs, x[0]))
        fill(reference, (struct exact_result){NAN, VALUE_UNKNOWN}, n, value, rest);
}

static void finish_block(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest,
                         bool balls_tried)
{
    double *const left = reference->left.x;
    reference->left.count = 0;
    for (size_t i = 0; i < n; i++) {
        left[reference->left.count] = x[i];
        reference->left.place[reference->left.count] = i;
        reference->left.count += is_unknown(value[i], rest[i]);
    }
    if (!balls_tried) {
        from_balls(reference, left, reference->left.count, reference->left.value, reference->left.rest);
        keep_findings(reference, value, rest);
    }
    for (size_t done = 0, count; done < reference->left.count; done += count) {
        count = binade_reach(left + done, reference->left.count - done);
        from_last_resorts(reference, left + done, count, reference->left.value + done, reference->left.rest + done);
    }
    keep_findings(reference, value, rest);
}

/* NULL unless a multiple of the input serves it. */
static const struct piece *linear_for(struct fast_reference *reference, double x)
{
    const struct cursor *const cursor = &reference->cursor;
    if (reference->linear.kind != PIECE_NONE)
        return &reference->linear;
    if (cursor->cache || x == 0 || fabs(x) > power_of_two(NEAR_ZERO_EXPONENT))
        return NULL;
    struct piece *const linear = &reference->near_zero[x < 0].linear;
    if (!reference->near_zero[x < 0].is_sought)
        *linear = linear_piece_near_zero(&reference->builder, cursor->formula, cursor->place,
                                         copysign(format_unmodified(cursor->inputs).least, x));
    reference->near_zero[x < 0].is_sought = true;
    return linear->kind != PIECE_NONE && fabs(x) <= linear->hi ? linear : NULL;
}

void fast_reference_run(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    if (reference->level) {
        fill(reference, reference->constant, n, value, rest);
        return;
    }
    size_t left_by_pieces = 0, left_by_balls = 0;
    for (size_t done = 0, count; done < n; done += count) {
        struct piece scaled;
        const struct piece *piece = &scaled;
        const struct piece *const linear = linear_for(reference, x[done]);
        if (linear)
            scaled = linear_piece_between(linear, x[done], fmin(x[n - 1], linear->hi));
        else
            piece = first_piece(reference, x[done]);
        count = piece ? reach(piece, x + done, n - done) : n - done;
        if (piece && piece->kind != PIECE_NONE)
            left_by_pieces += from_piece(reference, piece, x + done, count, value + done, rest + done);
        else
            left_by_balls += from_balls(reference, x + done, count, value + done, rest + done);
    }
    if (left_by_pieces + left_by_balls)
        finish_block(reference, x, n, value, rest, left_by_pieces == 0);
}
