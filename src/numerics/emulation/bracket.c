#include "numerics/emulation/bracket.h"

#include "base/memory.h"
#include "numerics/emulation/range.h"
#include "numerics/reference/ball/evaluator.h"

/* Any operation, on one lane, by the rules that plan whole ranges. */
static void from_ranges(struct operation *operation, struct scratch *scratch,
                        const struct brackets operand[MAX_OPERANDS], size_t i, double *low, double *high)
{
    struct range ranges[MAX_OPERANDS];
    bool are_exact = true;
    for (int k = 0; k < MAX_OPERANDS; k++) {
        const double lo = operand[k].low[i], hi = operand[k].high[i];
        const bool is_unknown = operand[k].low != operand[k].high && (isnan(lo) || isnan(hi));
        ranges[k] = (struct range){is_unknown ? NAN : lo, is_unknown ? NAN : hi, .unknown = is_unknown};
        are_exact &= range_is_constant(&ranges[k]);
    }
    if (are_exact) {
        low[i] = high[i] =
            operation_on_mpfr(operation, scratch, (const double[]){ranges[0].lo, ranges[1].lo, ranges[2].lo});
        return;
    }
    const struct range *const of[MAX_OPERANDS] = {&ranges[0], &ranges[1], &ranges[2]};
    const int choice = range_choice(operation, of);
    const struct range range = choice == NO_CHOICE ? range_of(operation, scratch, of, 0) : ranges[choice];
    low[i] = range.lo;
    high[i] = range.hi;
}

/* The exact function lies in the ball, so its nearest double lies between those of the ball's ends. */
static void from_balls(struct operation *operation, struct scratch *scratch,
                       const struct brackets operand[MAX_OPERANDS], double *low, double *high, size_t n)
{
    if (!operation->balls)
        operation->balls = ball_evaluator_new(operation->step->cache, 1U << INPUT_X, scratch->lanes, &scratch->builder);
    for (size_t first = 0; first < n; first += STRIP) {
        const size_t count = size_min(STRIP, n - first);
        const struct ball_strip *const balls =
            ball_evaluator_between(operation->balls, operand->low + first, operand->high + first, count);
        for (size_t k = 0, i = first; k < count; k++, i++) {
            low[i] = balls->head[k] + balls->lo[k];
            high[i] = balls->head[k] + balls->hi[k];
            /* Zeros, infinities and NaN have rules that are not those of the reals. */
            if (!(fabs(low[i]) + fabs(high[i]) > 0 && operand->low[i] * operand->high[i] > 0))
                from_ranges(operation, scratch, operand, i, low, high);
        }
    }
}

void bracket_run(struct operation *operation, struct scratch *scratch, const struct brackets operand[MAX_OPERANDS],
                 double *low, double *high, size_t n)
{
    const struct step *const step = operation->step;
    const bool gives_doubles = format_is_fp64(&step->format);
    const double *const ends[] = {operand[0].low, operand[0].high, operand[1].low, operand[1].high};
    if (gives_doubles && scratch->lanes->bracket(step->op, ends, low, high, n))
        return;
    if (step->op == OP_CAST) {
        const struct rounder rounder = rounder_for(&step->format);
        scratch->lanes->round(&rounder, operand->low, low, n);
        scratch->lanes->round(&rounder, operand->high, high, n);
    } else if (gives_doubles && step->cache) {
        from_balls(operation, scratch, operand, low, high, n);
    } else {
        for (size_t i = 0; i < n; i++)
            from_ranges(operation, scratch, operand, i, low, high);
    }
}
