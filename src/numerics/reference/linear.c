#include "numerics/reference/linear.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/exact/series.h"
#include "numerics/reference/piece_head.h"

#include <math.h>
#include <stdlib.h>

enum {
    PRECISION = 128,
    LAST_PRECISION = 1024,
    SLOPE_BITS = 60,
    HEAD_BITS = 30,
    NEAR_SLOPE_BITS = PIECE_BITS + 3,
    FEWEST_NEAR_BINADES = 16,
    REMOTE_EXPONENT = 350, /* no input brings such a slope within reach of a format */
};

bool is_proportional(const struct formula *formula, enum input input)
{
    bool *const multiple = allocate((size_t)formula->root + 1, sizeof *multiple);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        bool is[MAX_OPERANDS] = {false}, apart[MAX_OPERANDS] = {false};
        for (int i = 0; i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++) {
            is[i] = multiple[node->operand[i]];
            apart[i] = !(formula->expr->nodes[node->operand[i]].depends >> input & 1);
        }
        if (node->op == OP_INPUT)
            multiple[id] = node->detail == (int32_t)input;
        else if (node->op == OP_NUMBER)
            multiple[id] = mpq_sgn(formula->expr->numbers[node->detail].value) == 0;
        else if (node->op == OP_MUL || node->op == OP_DIV)
            multiple[id] = (is[0] && apart[1]) || (node->op != OP_DIV && apart[0] && is[1]);
        else if (node->op == OP_ADD || node->op == OP_SUB)
            multiple[id] = is[0] && is[1];
        else if (node->op == OP_GUARD || node->op == OP_CHAIN)
            multiple[id] = (is[0] || apart[0]) && is[1];
        else
            multiple[id] = (node->op == OP_NEG && is[0]) || (node->op == OP_WHERE && apart[0] && is[1] && is[2]);
    }
    const bool result = multiple[formula->root];
    free(multiple);
    return result;
}

/* Tries `head` as the slope's exact part; false if the rest is not small, or its sign is not known. */
static bool take_head(struct piece *linear, const struct domain *domain, struct enclosure slope, struct enclosure head,
                      const struct format *inputs, interval *tail)
{
    const interval rest = enclosure_range(domain, enclosure_subtract(domain, slope, head));
    const unsigned signs = interval_signs(rest);
    const struct enclosure term = {.head = {NULL, head.head[0]}};
    /* Whether one term is exact does not depend on the input's exponent. */
    if ((signs != MAY_BE_ZERO && !interval_sign(rest)) ||
        (signs != MAY_BE_ZERO && interval_top(rest) + HEAD_BITS > interval_bottom(*tail)) ||
        !piece_set_head(linear, &term, power_of_two(-inputs->frac_bits), 2))
        return false;
    linear->sign = interval_sign(rest);
    *tail = rest;
    return true;
}

struct piece linear_piece(struct evaluator *evaluator, const struct formula *formula, struct place place,
                          const struct format *inputs)
{
    const struct piece none = {.hi = INFINITY, .inverse_step = 1, .denominator = 1};
    place.value[place.ranging] = 1;
    for (mpfr_prec_t precision = PRECISION; precision <= LAST_PRECISION; precision *= 2) {
        evaluator_reset(evaluator, precision);
        const struct node_state *const state = evaluate(evaluator, formula, &place);
        if (state->status != VALUE_KNOWN)
            continue;
        const struct domain *const domain = &evaluator->domain;
        interval tail = enclosure_range(domain, state->value);
        const unsigned signs = interval_signs(tail);
        struct piece linear = none;
        linear.kind = PIECE_PLAIN;
        if (signs != MAY_BE_ZERO && signs & MAY_BE_ZERO)
            continue;
        if (signs != MAY_BE_ZERO && interval_top(tail) < -REMOTE_EXPONENT) {
            linear.kind = PIECE_HEADED;
            linear.sign = signs == MAY_BE_POSITIVE ? 1 : -1;
            return linear;
        }
        if (interval_top(tail) > REMOTE_EXPONENT)
            return none;
        if (!interval_is_narrow(domain->arena, tail, SLOPE_BITS))
            continue;
        MPFR_DECL_INIT(nearby, GRID_BITS);
        mpfr_set(nearby, tail->lo.value, MPFR_RNDN);
        const struct enclosure grid_point = enclosure_of_double(domain, mpfr_get_d(nearby, MPFR_RNDN));
        const bool headed = take_head(&linear, domain, state->value, enclosure_head(state->value), inputs, &tail) ||
                            take_head(&linear, domain, state->value, grid_point, inputs, &tail);
        const bool hides_sign =
            interval_signs(enclosure_range(domain, enclosure_subtract(domain, state->value, grid_point))) & MAY_BE_ZERO;
        if (!headed && hides_sign && precision < LAST_PRECISION)
            continue;
        const struct series series = {.length = 2, .term = {interval_new(domain->arena), tail}};
        if (interval_signs(tail) != MAY_BE_ZERO)
            linear.bound = piece_set_polynomial(&linear, domain->arena, &series, 2);
        return linear;
    }
    return none;
}

/* By the mean value theorem, r/t lies between its value at `least` and the derivative somewhere up to t. NULL if the
 * formula is not known to be smooth there. */
static interval slopes_up_to(struct evaluator *evaluator, const struct formula *formula, struct place place,
                             interval first, double least, double reach)
{
    evaluator_reset(evaluator, PRECISION);
    place.range = interval_between(&evaluator->arena, fmin(least, reach), fmax(least, reach));
    struct series series;
    if (evaluate(evaluator, formula, &place)->status != VALUE_KNOWN ||
        !series_expand(formula, evaluator, evaluator, place.ranging, 1, 2, &series) || series.length < 2)
        return NULL;
    return interval_hull(&evaluator->arena, first, series.term[1]);
}

/* Products of such a slope would be on the grid, where a bound decides nothing. */
static bool is_near_grid(interval slope)
{
    const double value = mpfr_get_d(slope->lo.value, MPFR_RNDN),
                 cell = power_of_two(exponent_of(value) + 1 - GRID_BITS);
    return fabs(remainder(value, cell)) <= fabs(value) * power_of_two(-PIECE_BITS);
}

struct piece linear_piece_near_zero(struct piece_builder *builder, const struct formula *formula, struct place place,
                                    double least)
{
    struct piece linear = {.inverse_step = 1, .denominator = 1};
    struct evaluator *const centre = &builder->centre;
    const int lowest = exponent_of(least) + FEWEST_NEAR_BINADES;
    if (lowest > NEAR_ZERO_EXPONENT)
        return linear;
    evaluator_reset(centre, PRECISION);
    place.value[place.ranging] = least;
    const struct node_state *const state = evaluate(centre, formula, &place);
    if (state->status != VALUE_KNOWN)
        return linear;
    const interval first = interval_multiply(&centre->arena, enclosure_range(&centre->domain, state->value),
                                             interval_of(&centre->arena, 1 / least));
    if (interval_top(first) > REMOTE_EXPONENT || interval_bottom(first) < -REMOTE_EXPONENT || is_near_grid(first))
        return linear;
    for (int exponent = NEAR_ZERO_EXPONENT; exponent >= lowest; exponent *= 2) {
        const double reach = power_of_two(exponent);
        const interval slopes = slopes_up_to(&builder->range, formula, place, first, least, copysign(reach, least));
        struct arena *const arena = &builder->range.arena;
        if (slopes && interval_is_narrow(arena, slopes, NEAR_SLOPE_BITS)) {
            linear.kind = PIECE_PLAIN;
            linear.hi = reach;
            const struct series series = {.length = 2, .term = {interval_new(arena), slopes}};
            linear.bound = piece_set_polynomial(&linear, arena, &series, 2);
            break;
        }
    }
    return linear;
}

struct piece linear_piece_between(const struct piece *linear, double first, double last)
{
    if (first == 0)
        return (struct piece){.kind = PIECE_HEADED, .denominator = 1};
    struct piece piece = *linear;
    piece.lo = first;
    piece.hi = first > 0 ? last : fmin(last, -0x1p-149);
    piece.sign *= first > 0 ? 1 : -1;
    piece.bound *= fmax(fabs(piece.lo), fabs(piece.hi));
    return piece;
}
