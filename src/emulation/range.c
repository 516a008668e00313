/* A correctly rounded operation is monotonic wherever the exact one is. So running it on the corners of its operands'
 * ranges gives its own range, with no error bound at all. */
#include "emulation/range.h"

#include "vector/bits.h"

#include <math.h>

enum { CORNERS = 1 << MAX_OPERANDS };

/* A step, and its operands' ranges. An absent operand is the first again. */
struct operands {
    const struct step *step;
    const struct range *a, *b, *c;
};

/* The exact result is `factor` times an operand, where the factor is a power of two; or the factor is 0. */
struct scaled {
    const struct range *operand;
    double factor;
};

/* What is known of an operation. Only the first entry is needed. */
struct rule {
    bool (*is_monotonic)(const struct operands *of); /* in each operand, on these ranges */
    int (*choice)(const struct operands *of);
    struct scaled (*scaled)(const struct operands *of);
    bool drops_nan; /* a NaN operand does not settle the result */
};

static const struct range unknown = {NAN, NAN, true, 0}, zero_or_one = {0, 1, false, 0};

bool range_is_constant(const struct range *range)
{
    return !range->unknown && (isnan(range->lo) || bits_of(range->lo) == bits_of(range->hi));
}

static bool is_nan(const struct range *range)
{
    return !range->unknown && isnan(range->lo);
}

static bool has_one_sign(const struct range *range)
{
    return !signbit(range->lo) == !signbit(range->hi);
}

/* False if either is NaN. */
static bool at_most(double a, double b)
{
    return a < b || (a == b && (signbit(a) || !signbit(b)));
}

static bool is_below(const struct range *a, const struct range *b)
{
    return at_most(a->hi, b->lo);
}

static int choose_branch(const struct operands *of)
{
    if (of->a->lo > 0 || of->a->hi < 0 || is_nan(of->a))
        return 1;
    return of->a->lo == 0 && of->a->hi == 0 ? 2 : NO_CHOICE;
}

static int choose_greater(const struct operands *of)
{
    if (is_below(of->b, of->a))
        return 0;
    return is_below(of->a, of->b) ? 1 : NO_CHOICE;
}

static int choose_lesser(const struct operands *of)
{
    return choose_greater(&(struct operands){of->step, of->b, of->a, of->c});
}

static int choose_if_between(const struct operands *of)
{
    return is_below(of->b, of->a) && is_below(of->a, of->c) ? 0 : NO_CHOICE;
}

static int choose_if_positive(const struct operands *of)
{
    return at_most(0, of->a->lo) ? 0 : NO_CHOICE;
}

static bool always(const struct operands *of)
{
    (void)of;
    return true;
}

static bool never(const struct operands *of)
{
    return !always(of);
}

static bool away_from_zero(const struct operands *of)
{
    return has_one_sign(of->a) && has_one_sign(of->b);
}

static bool when_apart(const struct operands *of)
{
    return of->a->hi < of->b->lo || of->b->hi < of->a->lo;
}

/* -inf and -0 have square roots, as powers, but nothing between them does. */
static bool with_one_constant(const struct operands *of)
{
    return of->step->cache && has_one_sign(of->a) && of->a->lo > -INFINITY;
}

static struct scaled same(const struct operands *of)
{
    return (struct scaled){of->a, 1};
}

static struct scaled negated(const struct operands *of)
{
    return (struct scaled){of->a, -1};
}

static struct scaled less_zero(const struct operands *of)
{
    return (struct scaled){of->a, range_is_constant(of->b) && of->b->lo == 0};
}

static struct scaled plus_zero(const struct operands *of)
{
    return less_zero(range_is_constant(of->a) ? &(struct operands){of->step, of->b, of->a, of->c} : of);
}

static struct scaled times_power(const struct operands *of)
{
    const bool swapped = range_is_constant(of->a);
    const struct range *const factor = swapped ? of->a : of->b;
    return (struct scaled){swapped ? of->b : of->a,
                           range_is_constant(factor) && is_power_of_two(factor->lo) ? factor->lo : 0};
}

static struct scaled over_power(const struct operands *of)
{
    return (struct scaled){of->a, range_is_constant(of->b) && is_power_of_two(of->b->lo) ? 1 / of->b->lo : 0};
}

static const struct rule rules[OP_COUNT] = {
    [OP_ADD] = {always, .scaled = plus_zero},
    [OP_SUB] = {always, .scaled = less_zero},
    [OP_MUL] = {away_from_zero, .scaled = times_power},
    [OP_DIV] = {away_from_zero, .scaled = over_power},
    [OP_FMA] = {away_from_zero},
    [OP_POW] = {with_one_constant, .drops_nan = true},
    [OP_NEG] = {away_from_zero, .scaled = negated},
    [OP_CAST] = {away_from_zero, .scaled = same},
    [OP_LT] = {always},
    [OP_LE] = {always},
    [OP_GT] = {always},
    [OP_GE] = {always},
    [OP_EQ] = {when_apart},
    [OP_NE] = {when_apart},
    [OP_EXP] = {away_from_zero},
    [OP_EXP2] = {away_from_zero},
    [OP_EXPM1] = {away_from_zero},
    [OP_LOG] = {away_from_zero},
    [OP_LOG2] = {away_from_zero},
    [OP_LOG1P] = {away_from_zero},
    [OP_SQRT] = {away_from_zero},
    [OP_RSQRT] = {away_from_zero},
    [OP_TANH] = {away_from_zero},
    [OP_SINH] = {away_from_zero},
    [OP_COSH] = {away_from_zero},
    [OP_ERF] = {away_from_zero},
    [OP_ERFC] = {away_from_zero},
    [OP_SIGMOID] = {away_from_zero},
    [OP_FLOOR] = {away_from_zero},
    [OP_RINT] = {away_from_zero},
    [OP_RELU] = {away_from_zero, choose_if_positive},
    [OP_ABS] = {away_from_zero, choose_if_positive},
    [OP_MIN] = {always, choose_lesser},
    [OP_MAX] = {always, choose_greater},
    [OP_CLAMP] = {always, choose_if_between},
    [OP_WHERE] = {never, choose_branch, .drops_nan = true},
};

bool range_has_rule(enum op op)
{
    return rules[op].is_monotonic != NULL;
}

int range_choice(const struct step *step, const struct range *const operand[MAX_OPERANDS])
{
    const struct operands of = {step, operand[0], operand[1], operand[2]};
    return rules[step->op].choice ? rules[step->op].choice(&of) : NO_CHOICE;
}

static struct range hull(const double *values, size_t count)
{
    struct range range = {values[0], values[0], false, 0};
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
        return (struct range){NAN, NAN, false, 0};
    return hull(result, count);
}

static double slope_of(const struct operands *of, const struct range *result, int input_precision)
{
    if (!rules[of->step->op].scaled)
        return 0;
    const struct format *const format = &of->step->format;
    const struct scaled scaled = rules[of->step->op].scaled(of);
    const double p = fabs(scaled.factor * scaled.operand->lo), q = fabs(scaled.factor * scaled.operand->hi);
    const bool exact = format->precision >= input_precision && has_one_sign(result) &&
                       fmin(p, q) >= format->min_normal && fmax(p, q) <= format->max;
    return exact ? scaled.factor * scaled.operand->slope : 0;
}

struct range range_of(struct operation *operation, struct scratch *scratch,
                      const struct range *const operand[MAX_OPERANDS], int input_precision)
{
    const struct step *const step = operation->step;
    const struct operands of = {step, operand[0], operand[1], operand[2]};
    const struct rule *const rule = &rules[step->op];
    bool constant = true, any_unknown = false, any_nan = false;
    for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++) {
        constant &= range_is_constant(operand[k]);
        any_unknown |= operand[k]->unknown;
        any_nan |= is_nan(operand[k]);
    }
    if (constant || (any_nan && range_has_rule(step->op) && !rule->drops_nan))
        return at_corners(operation, scratch, operand, true);
    if (step->op == OP_WHERE)
        return hull((const double[]){of.b->lo, of.b->hi, of.c->lo, of.c->hi}, 4);
    if (any_unknown || any_nan || !range_has_rule(step->op) || !rule->is_monotonic(&of))
        return op_is(step->op, FAMILY_COMPARISON) ? zero_or_one : unknown;
    struct range result = at_corners(operation, scratch, operand, false);
    if (!isnan(result.lo))
        result.slope = slope_of(&of, &result, input_precision);
    return result;
}
