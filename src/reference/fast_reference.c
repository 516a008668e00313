#include "reference/fast_reference.h"

#include "base/memory.h"
#include "reference/linear.h"

#include <math.h>
#include <stdlib.h>

struct fast_reference *fast_reference_new(struct piece_cache *cache, enum input ranging, const struct format *inputs,
                                          const struct format *format, const struct lanes *lanes)
{
    struct fast_reference *const reference = allocate_aligned(1, sizeof *reference);
    reference->lanes = lanes;
    reference->format = format;
    reference->cursor = (struct cursor){.formula = piece_cache_formula(cache),
                                        .cache = ranging == INPUT_X ? cache : NULL,
                                        .place.ranging = ranging,
                                        .inputs = inputs};
    const struct formula *const formula = reference->cursor.formula;
    reference->level = ranging != INPUT_X && !(formula->expr->nodes[formula->root].depends >> ranging & 1);
    reference->proportional = ranging != INPUT_X && is_proportional(formula, ranging);
    if (ranging != INPUT_X && !reference->level && !reference->proportional)
        reference->product = product_new(&reference->builder.centre, formula, ranging, inputs);
    return reference;
}

void fast_reference_free(struct fast_reference *reference)
{
    if (!reference)
        return;
    product_free(reference->product);
    piece_builder_free(&reference->builder);
    free(reference);
}

void fast_reference_fix(struct fast_reference *reference, const double input[INPUT_COUNT])
{
    struct cursor *const cursor = &reference->cursor;
    if (cursor->cache)
        return;
    *cursor = (struct cursor){.formula = cursor->formula, .place = cursor->place, .inputs = cursor->inputs};
    for (int i = 0; i < INPUT_COUNT; i++)
        cursor->place.value[i] = input[i];
    reference->wide.kind = PIECE_NONE;
    reference->has_factor =
        reference->product && product_fix(reference->product, &reference->builder.centre, cursor->place);
    if (reference->level)
        reference->constant = reference_at(&reference->builder.centre, cursor->formula, input, reference->format);
    else if (reference->proportional)
        reference->linear = linear_piece(&reference->builder.centre, cursor->formula, cursor->place, cursor->inputs);
}

const struct piece *fast_reference_plan(struct fast_reference *reference, double lo, double hi)
{
    struct cursor *const cursor = &reference->cursor;
    if (reference->level || reference->has_factor || reference->linear.kind != PIECE_NONE)
        return NULL;
    if (cursor->cache)
        reference->wide = *cursor_find(cursor, &reference->builder, lo);
    else
        reference->wide =
            piece_for_span(&reference->builder.range, cursor->formula, cursor->place, cursor->inputs, lo, hi);
    if (!piece_covers(&reference->wide, lo, hi))
        reference->wide.kind = PIECE_NONE;
    return reference->wide.kind == PIECE_NONE ? NULL : &reference->wide;
}

static void on_mpfr(struct fast_reference *reference, double x, double *value, double *rest)
{
    struct place place = reference->cursor.place;
    place.value[place.ranging] = x;
    const struct truth truth =
        reference_at(&reference->builder.centre, reference->cursor.formula, place.value, reference->format);
    *value = truth.value;
    *rest = truth.rest;
}

static void fill(const struct fast_reference *reference, struct truth truth, size_t n, double *value, double *rest)
{
    reference->lanes->ramp(value, truth.value, 0, n);
    reference->lanes->ramp(rest, truth.rest, 0, n);
}

static void from_piece(struct fast_reference *reference, const struct piece *piece, const double *x, size_t n,
                       double *value, double *rest)
{
    if (piece->kind == PIECE_UNDEFINED) {
        fill(reference, (struct truth){NAN, VALUE_UNDEFINED}, n, value, rest);
        return;
    }
    if (piece->kind != PIECE_NONE &&
        reference->lanes->approximate(piece, x, value, rest, reference->margin, n) > piece->bound)
        return;
    for (size_t i = 0; i < n; i++) {
        if (piece->kind != PIECE_NONE) {
            const double doubt = piece_doubt(piece, value[i]);
            if (reference->margin[i] > piece->bound ||
                reals_are_alike(reference->format, value[i] - doubt, value[i] + doubt))
                continue;
        }
        if (i > 0 && x[i] == x[i - 1]) {
            value[i] = value[i - 1];
            rest[i] = rest[i - 1];
        } else {
            on_mpfr(reference, x[i], &value[i], &rest[i]);
        }
    }
}

static void from_product(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    if (product_run(reference->product, reference->lanes, x, n, value, rest, reference->margin) >= 0)
        return;
    for (size_t i = 0; i < n; i++) {
        const double doubt = 0x1p-49 * fabs(value[i]);
        if (reference->margin[i] < 0 && !reals_are_alike(reference->format, value[i] - doubt, value[i] + doubt))
            on_mpfr(reference, x[i], &value[i], &rest[i]);
    }
}

void fast_reference_run(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest)
{
    if (reference->level) {
        fill(reference, reference->constant, n, value, rest);
        return;
    }
    if (reference->has_factor) {
        from_product(reference, x, n, value, rest);
        return;
    }
    for (size_t done = 0, count; done < n; done += count) {
        struct piece scaled;
        const struct piece *piece = &reference->wide;
        if (reference->linear.kind != PIECE_NONE) {
            scaled = linear_piece_between(&reference->linear, x[done], x[n - 1]);
            piece = &scaled;
        } else if (piece->kind == PIECE_NONE || !piece_covers(piece, x[done], x[done])) {
            piece = cursor_find(&reference->cursor, &reference->builder, x[done]);
        }
        count = x[n - 1] <= piece->hi ? n - done : piece_reach(piece, x + done, n - done);
        from_piece(reference, piece, x + done, count, value + done, rest + done);
    }
}
