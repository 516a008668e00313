#include "engine/oracle.h"

#include "base/memory.h"
#include "engine/line.h"

#include <math.h>
#include <stdlib.h>

struct oracle *oracle_new(struct table *table, enum input ranging, const struct format *inputs,
                          const struct format *format, const struct lanes *lanes)
{
    struct oracle *const oracle = allocate_aligned(1, sizeof *oracle);
    oracle->lanes = lanes;
    oracle->format = format;
    oracle->cursor = (struct cursor){.formula = table_formula(table),
                                     .table = ranging == INPUT_X ? table : NULL,
                                     .place.ranging = ranging,
                                     .inputs = inputs};
    const struct formula *const formula = oracle->cursor.formula;
    oracle->level = ranging != INPUT_X && !(formula->expr->nodes[formula->root].depends >> ranging & 1);
    oracle->proportional = ranging != INPUT_X && is_proportional(formula, ranging);
    if (ranging != INPUT_X && !oracle->level && !oracle->proportional)
        oracle->product = product_new(&oracle->builder.centre, formula, ranging, inputs);
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    if (!oracle)
        return;
    product_free(oracle->product);
    piece_builder_free(&oracle->builder);
    free(oracle);
}

void oracle_fix(struct oracle *oracle, const double input[INPUT_COUNT])
{
    struct cursor *const cursor = &oracle->cursor;
    if (cursor->table)
        return;
    *cursor = (struct cursor){.formula = cursor->formula, .place = cursor->place, .inputs = cursor->inputs};
    for (int i = 0; i < INPUT_COUNT; i++)
        cursor->place.value[i] = input[i];
    oracle->wide.kind = PIECE_NONE;
    oracle->has_factor = oracle->product && product_fix(oracle->product, &oracle->builder.centre, cursor->place);
    if (oracle->level)
        oracle->constant = reference_at(&oracle->builder.centre, cursor->formula, input, oracle->format);
    else if (oracle->proportional)
        oracle->line = line_through_zero(&oracle->builder.centre, cursor->formula, cursor->place, cursor->inputs);
}

const struct piece *oracle_plan(struct oracle *oracle, double lo, double hi)
{
    struct cursor *const cursor = &oracle->cursor;
    if (oracle->level || oracle->has_factor || oracle->line.kind != PIECE_NONE)
        return NULL;
    if (cursor->table)
        oracle->wide = *cursor_find(cursor, &oracle->builder, lo);
    else
        oracle->wide = piece_for_span(&oracle->builder.range, cursor->formula, cursor->place, cursor->inputs, lo, hi);
    if (!piece_covers(&oracle->wide, lo, hi))
        oracle->wide.kind = PIECE_NONE;
    return oracle->wide.kind == PIECE_NONE ? NULL : &oracle->wide;
}

static void on_mpfr(struct oracle *oracle, double x, double *value, double *rest)
{
    struct place place = oracle->cursor.place;
    place.value[place.ranging] = x;
    const struct truth truth =
        reference_at(&oracle->builder.centre, oracle->cursor.formula, place.value, oracle->format);
    *value = truth.value;
    *rest = truth.rest;
}

static void fill(const struct oracle *oracle, struct truth truth, size_t n, double *value, double *rest)
{
    oracle->lanes->ramp(value, truth.value, 0, n);
    oracle->lanes->ramp(rest, truth.rest, 0, n);
}

static void from_piece(struct oracle *oracle, const struct piece *piece, const double *x, size_t n, double *value,
                       double *rest)
{
    if (piece->kind == PIECE_UNDEFINED) {
        fill(oracle, (struct truth){NAN, VALUE_UNDEFINED}, n, value, rest);
        return;
    }
    if (piece->kind != PIECE_NONE &&
        oracle->lanes->approximate(piece, x, value, rest, oracle->margin, n) > piece->bound)
        return;
    for (size_t i = 0; i < n; i++) {
        if (piece->kind != PIECE_NONE) {
            const double doubt = piece_doubt(piece, value[i]);
            if (oracle->margin[i] > piece->bound || reals_are_alike(oracle->format, value[i] - doubt, value[i] + doubt))
                continue;
        }
        if (i > 0 && x[i] == x[i - 1]) {
            value[i] = value[i - 1];
            rest[i] = rest[i - 1];
        } else {
            on_mpfr(oracle, x[i], &value[i], &rest[i]);
        }
    }
}

static void from_product(struct oracle *oracle, const double *x, size_t n, double *value, double *rest)
{
    if (product_run(oracle->product, oracle->lanes, x, n, value, rest, oracle->margin) >= 0)
        return;
    for (size_t i = 0; i < n; i++) {
        const double doubt = 0x1p-49 * fabs(value[i]);
        if (oracle->margin[i] < 0 && !reals_are_alike(oracle->format, value[i] - doubt, value[i] + doubt))
            on_mpfr(oracle, x[i], &value[i], &rest[i]);
    }
}

void oracle_run(struct oracle *oracle, const double *x, size_t n, double *value, double *rest)
{
    if (oracle->level) {
        fill(oracle, oracle->constant, n, value, rest);
        return;
    }
    if (oracle->has_factor) {
        from_product(oracle, x, n, value, rest);
        return;
    }
    for (size_t done = 0, count; done < n; done += count) {
        struct piece scaled;
        const struct piece *piece = &oracle->wide;
        if (oracle->line.kind != PIECE_NONE) {
            scaled = line_between(&oracle->line, x[done], x[n - 1]);
            piece = &scaled;
        } else if (piece->kind == PIECE_NONE || !piece_covers(piece, x[done], x[done])) {
            piece = cursor_find(&oracle->cursor, &oracle->builder, x[done]);
        }
        count = x[n - 1] <= piece->hi ? n - done : piece_reach(piece, x + done, n - done);
        from_piece(oracle, piece, x + done, count, value + done, rest + done);
    }
}
