/* A correctly rounded operation is monotonic wherever the exact one is. So running it on the corners of its operands'
 * ranges gives its own range, with no error bound at all. */
#include "numerics/emulation/range.h"

#include "base/number.h"
#include "numerics/emulation/range_rules.h"

#include <math.h>

enum { CORNERS = 1 << MAX_OPERANDS };

static const struct range unknown = {.lo = NAN, .hi = NAN, .unknown = true}, zero_or_one = {.lo = 0, .hi = 1},
                          within_one = {.lo = -1, .hi = 1};

bool range_is_constant(const struct range *range)
{
    return !range->unknown && (isnan(range->lo) || bits_of(range->lo) == bits_of(range->hi));
}

bool range_has_rule(enum op op)
{
    return range_rules[op].monotonic != NULL;
}

static struct operand_ranges operands_of(const struct operation *operation,
                                         const struct range *const operand[MAX_OPERANDS])
{
    return (struct operand_ranges){operation->step, operand[0], operand[1], operand[2], operation->holds_operands};
}

int range_choice(const struct operation *operation, const struct range *const operand[MAX_OPERANDS])
{
    const struct operand_ranges of = operands_of(operation, operand);
    return range_rules[of.step->op].choice ? range_rules[of.step->op].choice(&of) : NO_CHOICE;
}

static struct range hull(const double *values, size_t count)
{
    struct range range = {.lo = values[0], .hi = values[0]};
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return unknown;
        range.lo = at_most(values[i], range.lo) ? values[i] : range.lo;
        range.hi = at_most(range.hi, values[i]) ? values[i] : range.hi;
    }
    return range;
}

static struct range at_corners(struct operation *operation, struct scratch *scratch,
                               const struct range *const operand[MAX_OPERANDS], bool constant)
{
    double corner[MAX_OPERANDS][CORNERS + LANE_SLACK] = {{0}}, result[CORNERS + LANE_SLACK] = {0};
    size_t count = 1;
    for (int k = 0; k < MAX_OPERANDS; k++) {
        count *= !constant && operation->step->operand[k] != NO_STEP ? 2 : 1;
        for (size_t i = 0; i < CORNERS; i++)
            corner[k][i] = (i >> k) % 2 ? operand[k]->hi : operand[k]->lo;
    }
    operation_run(operation, scratch, (const double *const[]){corner[0], corner[1], corner[2]}, NAN, NAN, result,
                  count);
    /* With one operand of one sign, NaN at both ends means that all of it overflows or is out of the domain. */
    if (count <= 2 && isnan(result[0]) && isnan(result[count - 1]))
        return (struct range){.lo = NAN, .hi = NAN};
    return hull(result, count);
}

bool range_cancels(const struct step *step, const struct range *first, double ratio)
{
    const bool cancels = (step->op == OP_SUB && ratio == 1) || (step->op == OP_ADD && ratio == -1) ||
                         (step->op == OP_DIV && !isnan(ratio) && least_size(first) > 0);
    return cancels && isfinite(greatest_size(first));
}

struct range range_cancelled(struct operation *operation, struct scratch *scratch, const struct range *first,
                             double ratio)
{
    const struct range a = {.lo = first->lo, .hi = first->lo}, b = {.lo = ratio * a.lo, .hi = ratio * a.lo};
    return at_corners(operation, scratch, (const struct range *const[]){&a, &b, &a}, true);
}

static bool is_strictly_normal(const struct format *format, const struct range *range)
{
    return least_size(range) > format->min_normal && greatest_size(range) < format->max;
}

/* Rounded to nearest, in binary, that root is the base's magnitude. */
double slope_of_root(const struct step *step, const struct range *square, const struct range *base)
{
    const bool exact = rounds_to_nearest(step->format.rounding) && is_strictly_normal(&step->format, square);
    return exact ? copysign(1, base->lo) * base->slope : 0;
}

static double slope_of(const struct operand_ranges *of, const struct range *result, int input_precision)
{
    if (!range_rules[of->step->op].scaled)
        return 0;
    const struct format *const format = &of->step->format;
    const struct scaled scaled = range_rules[of->step->op].scaled(of);
    const double p = fabs(scaled.factor * scaled.operand->lo), q = fabs(scaled.factor * scaled.operand->hi);
    const bool exact = format->precision >= input_precision && has_one_sign(result) &&
                       fmin(p, q) >= format->min_normal && fmax(p, q) <= format->max;
    return exact ? scaled.factor * scaled.operand->slope : 0;
}

/* Rounding commutes with a power of two, strictly inside the normal range. */
static double degree_of(const struct operand_ranges *of, const struct range *result)
{
    if (range_is_constant(result) || (of->a->degree == 0 && of->b->degree == 0 && of->c->degree == 0))
        return 0;
    const struct format *const format = &of->step->format;
    const double degree = range_rules[of->step->op].degree ? range_rules[of->step->op].degree(of) : (double)NAN;
    return degree == 0 || (is_strictly_normal(format, result) && degree == rint(degree)) ? degree : (double)NAN;
}

static struct range values_of(struct operation *operation, struct scratch *scratch,
                              const struct range *const operand[MAX_OPERANDS])
{
    const struct step *const step = operation->step;
    const struct operand_ranges of = operands_of(operation, operand);
    const struct range_rule *const rule = &range_rules[step->op];
    bool constant = true, any_unknown = false, any_nan = false;
    for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++) {
        constant &= range_is_constant(operand[k]);
        any_unknown |= operand[k]->unknown;
        any_nan |= range_is_nan(operand[k]);
    }
    if (constant || (any_nan && range_has_rule(step->op) && !op_table[step->op].drops_nan))
        return at_corners(operation, scratch, operand, true);
    if (step->op == OP_WHERE)
        return hull((const double[]){of.b->lo, of.b->hi, of.c->lo, of.c->hi}, 4);
    if (!any_unknown && !any_nan && range_has_rule(step->op) && rule->monotonic(&of))
        return at_corners(operation, scratch, operand, false);
    if (op_is(step->op, FAMILY_COMPARISON))
        return zero_or_one;
    return rule->within_one && isfinite(greatest_size(of.a)) ? within_one : unknown;
}

struct range range_of(struct operation *operation, struct scratch *scratch,
                      const struct range *const operand[MAX_OPERANDS], int input_precision)
{
    const struct operand_ranges of = operands_of(operation, operand);
    struct range result = values_of(operation, scratch, operand);
    result.slope = isnan(result.lo) ? 0 : slope_of(&of, &result, input_precision);
    result.degree = degree_of(&of, &result);
    return result;
}
