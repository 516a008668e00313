#include "emulation/operation.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

struct operation operation_for(const struct step *step, struct scratch *scratch)
{
    /* 2^-200 is no format's value, so it matches no operand. */
    struct operation operation = {.step = step, .rounder = rounder_for(&step->format), .last_operand = 0x1p-200};
    if (step->cache) {
        operation.cursor = allocate(1, sizeof *operation.cursor);
        *operation.cursor = (struct cursor){
            .formula = piece_cache_formula(step->cache), .cache = step->cache, .inputs = &scratch->arguments};
    }
    return operation;
}

void operation_free(struct operation *operation)
{
    free(operation->cursor);
}

static double on_mpfr(struct operation *operation, struct scratch *scratch, double a)
{
    if (bits_of(a) != bits_of(operation->last_operand)) {
        operation->last_operand = a;
        operation->last_result =
            step_unrounded(operation->step, (const double[MAX_OPERANDS]){a}, &scratch->builder.centre);
    }
    return operation->last_result;
}

static void from_piece(struct operation *operation, struct scratch *scratch, const struct piece *piece, const double *a,
                       double *out, size_t n)
{
    if (piece->kind == PIECE_NONE || piece->kind == PIECE_UNDEFINED) {
        for (size_t i = 0; i < n; i++)
            out[i] = on_mpfr(operation, scratch, a[i]);
        return;
    }
    if (scratch->lanes->approximate(piece, a, out, scratch->rest, scratch->margin, n) > piece->bound)
        return;
    const struct format *const format = &operation->step->format;
    for (size_t i = 0; i < n; i++) {
        if (scratch->margin[i] > piece->bound)
            continue;
        const double doubt = piece_doubt(piece, out[i]);
        if (bits_of(format_round(format, out[i] - doubt)) != bits_of(format_round(format, out[i] + doubt)))
            out[i] = on_mpfr(operation, scratch, a[i]);
    }
}

static void from_pieces(struct operation *operation, struct scratch *scratch, const double *a, double lo, double hi,
                        double *out, size_t n)
{
    for (size_t done = 0, count; done < n; done += count) {
        const struct piece *const piece = cursor_find(operation->cursor, &scratch->builder, a[done]);
        bool whole = piece_covers(piece, lo, hi);
        if (!whole && done == 0 && piece_covers(piece, a[n - 1], a[n - 1])) {
            const struct extent extent = scratch->lanes->extent(a, n);
            whole = !extent.nans && piece_covers(piece, extent.lo, extent.hi);
        }
        count = whole ? n - done : piece_reach(piece, a + done, n - done);
        from_piece(operation, scratch, piece, a + done, out + done, count);
    }
    scratch->lanes->round(&operation->rounder, out, out, n);
}

void operation_run(struct operation *operation, struct scratch *scratch, const double *const operand[MAX_OPERANDS],
                   double lo, double hi, double *out, size_t n)
{
    const struct step *const step = operation->step;
    if (step->cache) {
        from_pieces(operation, scratch, operand[0], lo, hi, out, n);
    } else if (scratch->lanes->operations[step->op]) {
        scratch->lanes->operations[step->op](&operation->rounder, operand, out, n);
    } else {
        for (size_t i = 0; i < n; i++)
            out[i] =
                step_result(step, (const double[MAX_OPERANDS]){operand[0][i], operand[1][i]}, &scratch->builder.centre);
    }
}
