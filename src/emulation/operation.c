#include "emulation/operation.h"

#include "base/memory.h"
#include "base/number.h"
#include "vector/window.h"

#include <math.h>
#include <stdlib.h>

/* Of the result. It leaves about one block in a thousand to the whole piece. */
static const double window_tolerance = 0x1p-45;

struct operation operation_for(const struct program *program, const struct step *step, struct scratch *scratch)
{
    struct operation operation = {.step = step};
    if (!step->scalar)
        operation.rounder = rounder_for(&step->format);
    operation.holds_operands = true;
    for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++)
        operation.holds_operands &= format_holds(&step->format, &program->steps[step->operand[k]].format);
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

static double plain_result(struct operation *operation, struct scratch *scratch, const double operand[MAX_OPERANDS])
{
    if (!operation->has_last || memcmp(operand, operation->last_operand, sizeof operation->last_operand) != 0) {
        memcpy(operation->last_operand, operand, sizeof operation->last_operand);
        operation->last_result = step_result(operation->step, operand, &scratch->builder.centre);
        operation->has_last = true;
    }
    return operation->last_result;
}

static bool has_polynomial(const struct piece *piece)
{
    return piece->kind == PIECE_PLAIN || piece->kind == PIECE_HEADED;
}

static void from_piece(struct operation *operation, struct scratch *scratch, const struct piece *piece, const double *a,
                       double *out, size_t n)
{
    if (!has_polynomial(piece)) {
        for (size_t i = 0; i < n; i++)
            out[i] = plain_result(operation, scratch, (const double[MAX_OPERANDS]){a[i]});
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
            out[i] = plain_result(operation, scratch, (const double[MAX_OPERANDS]){a[i]});
    }
}

/* False if there is no window for the range, or it leaves a lane in doubt. */
static bool from_window(struct operation *operation, struct scratch *scratch, const double *a, double lo, double hi,
                        double *out, size_t n)
{
    struct piece *const window = &operation->window;
    if (n < BLOCK || !(lo < hi))
        return false;
    if (window->lo != lo || window->hi != hi) {
        const struct piece *const piece = cursor_find(operation->cursor, &scratch->builder, lo);
        *window = (struct piece){.lo = lo, .hi = hi};
        if (has_polynomial(piece) && piece_covers(piece, lo, hi)) {
            *window = piece_window(piece, (struct straight_line){0, 0}, lo, hi);
            window_shorten(window, window_tolerance * fabs(window->coefficient[0]));
        }
    }
    return window->kind != PIECE_NONE &&
           scratch->lanes->approximate(window, a, out, scratch->rest, scratch->margin, n) > window->bound;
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
}

void operation_run(struct operation *operation, struct scratch *scratch, const double *const operand[MAX_OPERANDS],
                   double lo, double hi, double *out, size_t n)
{
    const struct step *const step = operation->step;
    operation_loop *const loop = scratch->lanes->operations[step->op];
    if (step->scalar || !(step->cache || loop)) {
        for (size_t i = 0; i < n; i++)
            out[i] = plain_result(operation, scratch, (const double[]){operand[0][i], operand[1][i], operand[2][i]});
    } else if (step->cache) {
        if (!from_window(operation, scratch, operand[0], lo, hi, out, n))
            from_pieces(operation, scratch, operand[0], lo, hi, out, n);
        scratch->lanes->round(&operation->rounder, out, out, n);
    } else {
        loop(&operation->rounder, operand, out, n);
    }
}
