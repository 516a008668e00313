/* The loop of each operation that needs no polynomial. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_OPERATE_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_OPERATE_H

#include "numerics/vector/loops/round.h"

/* Where `lost` is not zero, `value` is inexact by about that much, and becomes the odd one of the two doubles around
 * the exact number. A second rounding then treats it as it would that number. */
INLINE vec rounded_to_odd(vec value, vec lost)
{
    const vec excess = -signed_by(lost, value);
    const bits truncated = (bits)value + (excess > 0); /* a true comparison is -1: one double toward zero */
    return (vec)(truncated | (((excess > 0) | (excess < 0)) & 1));
}

/* a + b, rounded to odd. Only when rounding down is x - x equal to -0, so that mode works on the negatives. */
INLINE vec odd_sum(const struct rounder *rounder, vec a, vec b)
{
    const vec flip = splat(rounder->rounding == ROUND_DOWN ? -0.0 : 0.0);
    a = signed_by(a, flip);
    b = signed_by(b, flip);
    const vec sum = a + b, b_part = sum - a;
    const vec lost = (a - (sum - b_part)) + (b - b_part); /* Knuth's TwoSum; NaN if the sum is not finite */
    return signed_by(rounded_to_odd(sum, lost), flip);
}

/* As in IEEE 754: NaN passes, and +0 is above -0, which is why both orders are tried. */
INLINE vec maximum(vec a, vec b)
{
    return pick(is_nan(a) | is_nan(b), splat(NAN), common_bits(greater(a, b), greater(b, a)));
}

INLINE vec minimum(vec a, vec b)
{
    return -maximum(-a, -b);
}

INLINE vec nearest_integer(vec a)
{
    return pick(magnitude(a) < 0x1p24, signed_by(nearest_multiple(magnitude(a), splat(1)), a), a);
}

INLINE vec integer_below(vec a)
{
    return nearest_integer(a) - only_if(nearest_integer(a) > a, splat(1));
}

INLINE vec integer_toward_zero(vec a)
{
    return signed_by(integer_below(magnitude(a)), a);
}

/* Adding a half to a float is exact, or else rounds to no other integer. */
INLINE vec nearest_integer_away(vec a)
{
    return pick(magnitude(a) < 0x1p24, signed_by(integer_below(magnitude(a) + 0.5), a), a);
}

INLINE vec maximum_number(vec a, vec b)
{
    return maximum(pick(is_nan(a), b, a), pick(is_nan(b), a, b));
}

INLINE vec one_if(bits condition)
{
    return only_if(condition, splat(1));
}

/* Stores `result`, an expression in the operands a, b and c and in `rounder`. */
#define EACH_LANE(result)                                                                                              \
    const double *const first = operand[0], *const second = operand[1], *const third = operand[2];                     \
    const struct rounder copy = *given, *const rounder = &copy;                                                        \
    for (size_t i = 0; i < n; i += WIDTH) {                                                                            \
        const vec a = load(first + i), b = load(second + i), c = load(third + i);                                      \
        (void)b, (void)c, (void)rounder;                                                                               \
        store(out + i, result);                                                                                        \
    }

/* For a result that the format has. */
#define EXACT_LOOP(name, result)                                                                                       \
    static void name(const struct rounder *given, const double *const operand[MAX_OPERANDS], double *out, size_t n)    \
    {                                                                                                                  \
        EACH_LANE(result)                                                                                              \
    }

/* `result` rounds as the exact one does in every format and mode, and `for_float` at least to the nearest float. */
#define ROUNDED_LOOP(name, result, for_float)                                                                          \
    static void name(const struct rounder *given, const double *const operand[MAX_OPERANDS], double *out, size_t n)    \
    {                                                                                                                  \
        if (given->is_float) {                                                                                         \
            EACH_LANE(through_float(for_float))                                                                        \
        } else {                                                                                                       \
            EACH_LANE(result)                                                                                          \
            round_lanes(given, out, out, n);                                                                           \
        }                                                                                                              \
    }

/* A product of two floats is exact in a double. Their sum, quotient or square root, rounded to a double, then rounds
 * to the nearest float as the exact one does; the last two do so in every format and mode. */
ROUNDED_LOOP(add_lanes, odd_sum(rounder, a, b), a + b)
ROUNDED_LOOP(subtract_lanes, odd_sum(rounder, a, -b), a - b)
ROUNDED_LOOP(multiply_lanes, (a) * (b), (a) * (b))
ROUNDED_LOOP(divide_lanes, a / b, a / b)
ROUNDED_LOOP(fma_lanes, odd_sum(rounder, (a) * (b), c), odd_sum(rounder, (a) * (b), c))
ROUNDED_LOOP(sqrt_lanes, square_root(a), square_root(a))
ROUNDED_LOOP(floor_lanes, integer_below(a), integer_below(a))
ROUNDED_LOOP(rint_lanes, nearest_integer(a), nearest_integer(a))
ROUNDED_LOOP(ceil_lanes, -integer_below(-a), -integer_below(-a))
ROUNDED_LOOP(trunc_lanes, integer_toward_zero(a), integer_toward_zero(a))
ROUNDED_LOOP(round_away_lanes, nearest_integer_away(a), nearest_integer_away(a))
EXACT_LOOP(negate_lanes, -a + rounder->zero)
EXACT_LOOP(abs_lanes, magnitude(a))
EXACT_LOOP(less_lanes, one_if(a < b))
EXACT_LOOP(at_most_lanes, one_if(a <= b))
EXACT_LOOP(greater_lanes, one_if(a > b))
EXACT_LOOP(at_least_lanes, one_if(a >= b))
EXACT_LOOP(equal_lanes, one_if(a == b))
EXACT_LOOP(unequal_lanes, one_if(a != b))
EXACT_LOOP(relu_lanes, only_if(~(a < 0), a))
EXACT_LOOP(min_lanes, minimum(a, b))
EXACT_LOOP(max_lanes, maximum(a, b))
EXACT_LOOP(fmin_lanes, -maximum_number(-a, -b))
EXACT_LOOP(fmax_lanes, maximum_number(a, b))
EXACT_LOOP(copysign_lanes, signed_by(magnitude(a), only_if(~is_nan(b), b)) + rounder->zero)
EXACT_LOOP(clamp_lanes, minimum(maximum(a, b), c))
EXACT_LOOP(where_lanes, pick(a != 0, b, c))

static void cast_lanes(const struct rounder *rounder, const double *const operand[MAX_OPERANDS], double *out, size_t n)
{
    round_lanes(rounder, operand[0], out, n);
}

static operation_loop *const operation_loops[OP_COUNT] = {
    [OP_ADD] = add_lanes,
    [OP_SUB] = subtract_lanes,
    [OP_MUL] = multiply_lanes,
    [OP_DIV] = divide_lanes,
    [OP_FMA] = fma_lanes,
    [OP_SQRT] = sqrt_lanes,
    [OP_FLOOR] = floor_lanes,
    [OP_RINT] = rint_lanes,
    [OP_NEG] = negate_lanes,
    [OP_ABS] = abs_lanes,
    [OP_LT] = less_lanes,
    [OP_LE] = at_most_lanes,
    [OP_GT] = greater_lanes,
    [OP_GE] = at_least_lanes,
    [OP_EQ] = equal_lanes,
    [OP_NE] = unequal_lanes,
    [OP_RELU] = relu_lanes,
    [OP_MIN] = min_lanes,
    [OP_MAX] = max_lanes,
    [OP_CLAMP] = clamp_lanes,
    [OP_WHERE] = where_lanes,
    [OP_CAST] = cast_lanes,
    [OP_CEIL] = ceil_lanes,
    [OP_TRUNC] = trunc_lanes,
    [OP_ROUND_AWAY] = round_away_lanes,
    [OP_FMIN] = fmin_lanes,
    [OP_FMAX] = fmax_lanes,
    [OP_COPYSIGN] = copysign_lanes,
};

#endif
