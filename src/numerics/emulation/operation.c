#include "numerics/emulation/operation.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/reference/ball/evaluator.h"
#include "numerics/vector/local_piece.h"

#include <math.h>
#include <stdlib.h>

/* Of the result. It leaves about one block in a thousand to the whole piece. */
static const double local_tolerance = 0x1p-45;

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
    ball_evaluator_free(operation->balls);
    free(operation->cursor);
}

double operation_on_mpfr(struct operation *operation, struct scratch *scratch, const double operand[MAX_OPERANDS])
{
    bool repeated = operation->has_last;
    for (int k = 0; k < MAX_OPERANDS; k++)
        repeated &= bits_of(operand[k]) == bits_of(operation->last_operand[k]);
    if (!repeated) {
        memcpy(operation->last_operand, operand, sizeof operation->last_operand);
        operation->last_result = step_result(operation->step, operand, &scratch->builder.centre);
        operation->has_last = true;
    }
    return operation->last_result;
}

static void from_plain(struct operation *operation, struct scratch *scratch, const double *const operand[MAX_OPERANDS],
                       double *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = operation_on_mpfr(operation, scratch, (const double[]){operand[0][i], operand[1][i], operand[2][i]});
}

/* For a function of `a` alone, or of `b` too. Zeros, infinities and NaN have rules that are not those of the reals. */
static void from_balls(struct operation *operation, struct scratch *scratch, const struct piece_cache *cache,
                       const double *a, const double *b, double *out, size_t n)
{
    if (!operation->balls)
        operation->balls =
            ball_evaluator_new(cache, 1U << INPUT_X | (b ? 1U << INPUT_U : 0), scratch->lanes, &scratch->builder);
    ball_evaluator_run(operation->balls, (const double *const[INPUT_COUNT]){a, b}, n, &operation->step->format,
                       rounding_accuracy, out, scratch->rest);
    for (size_t i = 0; i < n; i++)
        if (!isnormal(out[i]) || !isnormal(a[i]) || (b && !isnormal(b[i])))
            out[i] = operation_on_mpfr(operation, scratch, (const double[MAX_OPERANDS]){a[i], b ? b[i] : 0});
}

/* A float times so small a power of two is exact in a double. */
static void scale_by_powers(struct operation *operation, struct scratch *scratch, const double *a, const double *b,
                            double *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = fabs(b[i]) < (double)PROXY_EXPONENT / 2 && b[i] == (int)b[i]
                     ? a[i] * power_of_two((int)b[i])
                     : operation_on_mpfr(operation, scratch, (const double[MAX_OPERANDS]){a[i], b[i]});
}

static bool has_polynomial(const struct piece *piece)
{
    return piece->kind == PIECE_PLAIN || piece->kind == PIECE_HEADED;
}

static void from_piece(struct operation *operation, struct scratch *scratch, const struct piece *piece, const double *a,
                       double *out, size_t n)
{
    if (piece->kind == PIECE_NONE && piece->lo < piece->hi) {
        from_balls(operation, scratch, operation->step->cache, a, NULL, out, n);
        return;
    }
    if (!has_polynomial(piece)) {
        for (size_t i = 0; i < n; i++)
            out[i] = operation_on_mpfr(operation, scratch, (const double[MAX_OPERANDS]){a[i]});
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
            out[i] = operation_on_mpfr(operation, scratch, (const double[MAX_OPERANDS]){a[i]});
    }
}

/* False if there is no local piece for the range, or it leaves a lane in doubt. */
static bool from_local_piece(struct operation *operation, struct scratch *scratch, const double *a, double lo,
                             double hi, double *out, size_t n)
{
    struct piece *const local = &operation->local;
    if (n < BLOCK || !(lo < hi))
        return false;
    if (local->lo != lo || local->hi != hi) {
        const struct piece *const piece = cursor_find(operation->cursor, &scratch->builder, lo);
        *local = (struct piece){.lo = lo, .hi = hi};
        if (has_polynomial(piece) && piece_covers(piece, lo, hi)) {
            *local = piece_localize(piece, (struct straight_line){0, 0}, lo, hi);
            local_shorten(local, local_tolerance * fabs(local->coefficient[0]));
        }
    }
    return local->kind != PIECE_NONE && scratch->lanes->evaluate_rounded(local, &operation->rounder, a, out, n);
}

static void from_pieces(struct operation *operation, struct scratch *scratch, const double *a, double lo, double hi,
                        double *out, size_t n)
{
    for (size_t done = 0, count; done < n; done += count) {
        const struct piece *const piece = cursor_find(operation->cursor, &scratch->builder, a[done]);
        count = piece_covers(piece, lo, hi)
                    ? n - done
                    : size_max(1, scratch->lanes->leading_within(a + done, n - done, piece->lo, piece->hi));
        from_piece(operation, scratch, piece, a + done, out + done, count);
    }
}

/* The quick ways for a function of one operand. False if none applies, or it leaves a lane in doubt. */
static bool from_short_series(struct operation *operation, struct scratch *scratch, const double *a, double lo,
                              double hi, double *out, size_t n)
{
    const enum op op = operation->step->op;
    return from_local_piece(operation, scratch, a, lo, hi, out, n) ||
           ((op == OP_SIN || op == OP_COS) &&
            scratch->lanes->sine_rounded(op == OP_COS, &operation->rounder, a, out, n));
}

/* Leaves lanes that round as the exact results do. */
static void run_unrounded(struct operation *operation, struct scratch *scratch,
                          const double *const operand[MAX_OPERANDS], double lo, double hi, double *out, size_t n)
{
    const struct step *const step = operation->step;
    if (step->cache)
        from_pieces(operation, scratch, operand[0], lo, hi, out, n);
    else if (step->pair_cache)
        from_balls(operation, scratch, step->pair_cache, operand[0], operand[1], out, n);
    else if (step->op == OP_LDEXP)
        scale_by_powers(operation, scratch, operand[0], operand[1], out, n);
    else
        from_plain(operation, scratch, operand, out, n);
}

void operation_run(struct operation *operation, struct scratch *scratch, const double *const operand[MAX_OPERANDS],
                   double lo, double hi, double *out, size_t n)
{
    const struct step *const step = operation->step;
    operation_loop *const loop = scratch->lanes->operations[step->op];
    if (step->scalar) {
        from_plain(operation, scratch, operand, out, n);
    } else if (loop) {
        loop(&operation->rounder, operand, out, n);
    } else if (!step->cache || !from_short_series(operation, scratch, operand[0], lo, hi, out, n)) {
        run_unrounded(operation, scratch, operand, lo, hi, out, n);
        scratch->lanes->round(&operation->rounder, out, out, n);
    }
}
