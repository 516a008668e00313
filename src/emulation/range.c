/* A correctly rounded operation is monotonic wherever the exact one is. So running it on the corners of its operands'
 * ranges gives its own range, with no error bound at all. */
#include "emulation/range.h"

#include "base/number.h"

#include <math.h>

enum { CORNERS = 1 << MAX_OPERANDS };

static const struct range wild = {NAN, NAN, true, 0}, zero_or_one = {0, 1, false, 0};

bool range_is_constant(const struct range *range)
{
    return !range->wild && (isnan(range->lo) || bits_of(range->lo) == bits_of(range->hi));
}

static bool is_nan(const struct range *range)
{
    return !range->wild && isnan(range->lo);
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

int range_choice(const struct step *step, const struct range *const operand[MAX_OPERANDS])
{
    const struct range *const a = operand[0], *const b = operand[1], *const c = operand[2];
    switch (step->op) {
    case OP_WHERE:
        return a->lo > 0 || a->hi < 0 || is_nan(a) ? 1 : a->lo == 0 && a->hi == 0 ? 2 : -1;
    case OP_MAX:
        return at_most(b->hi, a->lo) ? 0 : at_most(a->hi, b->lo) ? 1 : -1;
    case OP_MIN:
        return at_most(a->hi, b->lo) ? 0 : at_most(b->hi, a->lo) ? 1 : -1;
    case OP_CLAMP:
        return at_most(b->hi, a->lo) && at_most(a->hi, c->lo) ? 0 : -1;
    case OP_RELU:
    case OP_ABS:
        return at_most(0, a->lo) ? 0 : -1;
    default:
        return -1;
    }
}

static bool is_monotonic(const struct step *step, const struct range *a, const struct range *b)
{
    switch (step->op) {
    case OP_MUL:
    case OP_DIV:
    case OP_FMA:
        return has_one_sign(a) && has_one_sign(b);
    case OP_EQ:
    case OP_NE:
        return a->hi < b->lo || b->hi < a->lo;
    case OP_POW: /* -inf and -0 have square roots, as powers, but nothing between them does */
        return step->cache && has_one_sign(a) && a->lo > -INFINITY;
    case OP_WHERE:
        return false;
    default:
        return step->operand[1] != NO_STEP || has_one_sign(a);
    }
}

static struct range hull(const double *values, size_t count)
{
    struct range range = {values[0], values[0], false, 0};
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return wild;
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
        count <<= !constant && operation->step->operand[k] != NO_STEP;
        for (size_t i = 0; i < CORNERS; i++)
            corner[k][i] = i >> k & 1 ? operand[k]->hi : operand[k]->lo;
    }
    operation_run(operation, scratch, (const double *const[]){corner[0], corner[1], corner[2]}, NAN, NAN, result,
                  count);
    /* With one operand of one sign, NaN at both ends means that all of it overflows or is out of the domain. */
    if (count <= 2 && isnan(result[0]) && isnan(result[count - 1]))
        return (struct range){NAN, NAN, false, 0};
    return hull(result, count);
}

/* The power of two by which the exact operation scales the operand `*scaled`; 0 if it does something else. */
static double scaling(const struct step *step, const struct range *a, const struct range *b,
                      const struct range **scaled)
{
    const bool swapped = (step->op == OP_MUL || step->op == OP_ADD) && range_is_constant(a);
    const struct range *const other = swapped ? a : b;
    *scaled = swapped ? b : a;
    if (step->op == OP_NEG || step->op == OP_CAST)
        return step->op == OP_NEG ? -1 : 1;
    if (!range_is_constant(other))
        return 0;
    if (step->op == OP_ADD || step->op == OP_SUB)
        return other->lo == 0;
    if (!isnormal(other->lo) || bits_of(other->lo) << 12)
        return 0;
    return step->op == OP_MUL ? other->lo : step->op == OP_DIV ? 1 / other->lo : 0;
}

static double slope_of(const struct step *step, const struct range *const operand[], const struct range *result,
                       int input_precision)
{
    const struct range *scaled;
    const double factor = scaling(step, operand[0], operand[1], &scaled);
    const double p = factor * scaled->lo, q = factor * scaled->hi;
    const bool exact = step->format.precision >= input_precision && has_one_sign(result) &&
                       fmin(fabs(p), fabs(q)) >= step->format.min_normal && fmax(fabs(p), fabs(q)) <= step->format.max;
    return exact ? factor * scaled->slope : 0;
}

struct range range_of(struct operation *operation, struct scratch *scratch,
                      const struct range *const operand[MAX_OPERANDS], int input_precision)
{
    const struct step *const step = operation->step;
    bool constant = true, any_wild = false, any_nan = false;
    for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++) {
        constant &= range_is_constant(operand[k]);
        any_wild |= operand[k]->wild;
        any_nan |= is_nan(operand[k]);
    }
    if (constant || (any_nan && step->op != OP_WHERE && step->op != OP_POW))
        return at_corners(operation, scratch, operand, true);
    if (step->op == OP_WHERE)
        return hull((const double[]){operand[1]->lo, operand[1]->hi, operand[2]->lo, operand[2]->hi}, 4);
    if (any_wild || any_nan || !is_monotonic(step, operand[0], operand[1]))
        return op_is_comparison(step->op) ? zero_or_one : wild;
    struct range result = at_corners(operation, scratch, operand, false);
    if (!isnan(result.lo))
        result.slope = slope_of(step, operand, &result, input_precision);
    return result;
}
