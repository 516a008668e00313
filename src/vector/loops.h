/* The bodies of the vector loops, for the lanes_*.c files to include. */
#ifndef ACTPREC_VECTOR_LOOPS_H
#define ACTPREC_VECTOR_LOOPS_H

#include "base/number.h"
#include "vector/lanes.h"
#include "vector/simd.h"

enum { PARTS = LANE_GROUP / WIDTH, CHAINS = 4 };

#define UNROLLED _Pragma("GCC unroll 4")

static void ramp(double *out, double first, double step, size_t n)
{
    static const double counting[LANE_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    vec index = load(counting);
    /* Subtracting keeps a constant -0, where adding 0 would not. */
    for (size_t i = 0; i < n; i += WIDTH, index += WIDTH)
        store(out + i, first - index * (0 - step));
}

static struct extent extent(const double *values, size_t n)
{
    vec lo = splat(INFINITY), hi = -lo;
    bits nans = {0};
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        const vec v = load(values + i);
        lo = lesser(v, lo);
        hi = greater(v, hi);
        nans += is_nan(v);
    }
    struct extent result = {least_lane(lo), greatest_lane(hi), times_true(nans)};
    for (; i < n; i++) {
        result.lo = values[i] < result.lo ? values[i] : result.lo;
        result.hi = values[i] > result.hi ? values[i] : result.hi;
        result.nans += isnan(values[i]) != 0;
    }
    return result;
}

INLINE double total(const vec sums[PARTS])
{
    double s[LANE_GROUP];
    memcpy(s, sums, sizeof s);
    return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
}

static double dot(const double *a, const double *b, size_t n)
{
    vec sums[PARTS] = {{0}};
    size_t i = 0;
    for (; i + LANE_GROUP <= n; i += LANE_GROUP) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            sums[part] += load(a + i + part * WIDTH) * load(b + i + part * WIDTH);
    }
    double sum = total(sums);
    for (; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Adding a number whose last place is the format's makes the hardware round to it. */
INLINE vec nearest_multiple(vec size, vec spacing)
{
    const vec shift = spacing * 0x1p52;
    return (size + shift) - shift;
}

/* With `simple`, for round to nearest even. */
INLINE vec rounded(const struct rounder *rounder, vec v, bool simple)
{
    const vec size = magnitude(v);
    const vec spacing =
        lesser(greater(binade(v), splat(rounder->min_normal)), splat(0x1p700)) * rounder->relative_spacing;
    const bits negative = v < 0;
    vec result = nearest_multiple(size, spacing);
    vec overflow = pick(negative, splat(rounder->overflow[1]), splat(rounder->overflow[0]));
    if (!simple && rounder->rounding == ROUND_NEAREST_AWAY) {
        result += only_if(size - result == spacing * 0.5, spacing);
    } else if (!simple) {
        const bits away = rounder->rounding == ROUND_UP     ? ~negative
                          : rounder->rounding == ROUND_DOWN ? negative
                                                            : (bits){0};
        result += only_if(away & (result < size), spacing) - only_if(~away & (result > size), spacing);
        overflow =
            pick(size == INFINITY, pick(negative, splat(rounder->infinity[1]), splat(rounder->infinity[0])), overflow);
    }
    return pick(result > rounder->max, overflow,
                signed_by(only_if(~(result < rounder->least), result), v) + rounder->zero);
}

static void round_lanes(const struct rounder *given, const double *in, double *out, size_t n)
{
    const struct rounder rounder = *given; /* a copy, which stores to `out` cannot change */
    if (rounder.is_float)
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, through_float(load(in + i)));
    else if (rounder.rounding == ROUND_NEAREST_EVEN)
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, rounded(&rounder, load(in + i), true));
    else
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, rounded(&rounder, load(in + i), false));
}

/* a + b rounded to odd, which a second rounding treats as it would the exact sum. `flip` is -0 to make x - x give -0,
 * as rounding down does, and otherwise 0. */
INLINE vec odd_sum(vec a, vec b, vec flip)
{
    a = signed_by(a, flip);
    b = signed_by(b, flip);
    const vec sum = a + b, b_part = sum - a;
    const vec lost = signed_by((a - (sum - b_part)) + (b - b_part), sum); /* Knuth's TwoSum; NaN if sum is not finite */
    const bits too_large = lost < 0;
    return signed_by((vec)(((bits)sum + too_large) | ((too_large | (lost > 0)) & 1)), flip);
}

INLINE vec maximum(vec a, vec b)
{
    return pick(is_nan(a) | is_nan(b), splat(NAN), (vec)((bits)greater(a, b) & (bits)greater(b, a)));
}

INLINE vec minimum(vec a, vec b)
{
    return -maximum(-a, -b);
}

INLINE vec nearest_integer(vec a)
{
    return pick(magnitude(a) < 0x1p52, signed_by(nearest_multiple(magnitude(a), splat(1)), a), a);
}

#define EACH_LANE(result)                                                                                              \
    for (size_t i = 0; i < n; i += WIDTH) {                                                                            \
        const vec a = load(first + i), b = load(second + i), c = load(third + i);                                      \
        (void)b, (void)c;                                                                                              \
        store(out + i, result);                                                                                        \
    }                                                                                                                  \
    break

/* A product of two floats is exact in a double. Their sum, quotient or square root, rounded to a double, then rounds
 * to the nearest float as the exact one does; the last two do so in every format and mode. */
static void operate(enum op op, const struct rounder *rounder, const double *const operand[MAX_OPERANDS], double *out,
                    size_t n)
{
    const double *const first = operand[0], *const second = operand[1], *const third = operand[2];
    const vec one = splat(1), flip = splat(rounder->rounding == ROUND_DOWN ? -0.0 : 0.0);
    if (rounder->is_float && op >= OP_ADD && op <= OP_DIV) {
        switch (op) {
        case OP_ADD:
            EACH_LANE(through_float(a + b));
        case OP_SUB:
            EACH_LANE(through_float(a - b));
        case OP_MUL:
            EACH_LANE(through_float(a * b));
        default:
            EACH_LANE(through_float(a / b));
        }
        return;
    }
    switch (op) {
    case OP_ADD:
        EACH_LANE(odd_sum(a, b, flip));
    case OP_SUB:
        EACH_LANE(odd_sum(a, -b, flip));
    case OP_MUL:
        EACH_LANE(a * b);
    case OP_DIV:
        EACH_LANE(a / b);
    case OP_FMA:
        EACH_LANE(odd_sum(a * b, c, flip));
    case OP_SQRT:
        EACH_LANE(square_root(a));
    case OP_FLOOR:
        EACH_LANE(nearest_integer(a) - only_if(nearest_integer(a) > a, one));
    case OP_RINT:
        EACH_LANE(nearest_integer(a));
    case OP_NEG:
        EACH_LANE(-a + rounder->zero);
    case OP_ABS:
        EACH_LANE(magnitude(a));
    case OP_LT:
        EACH_LANE(only_if(a < b, one));
    case OP_LE:
        EACH_LANE(only_if(a <= b, one));
    case OP_GT:
        EACH_LANE(only_if(a > b, one));
    case OP_GE:
        EACH_LANE(only_if(a >= b, one));
    case OP_EQ:
        EACH_LANE(only_if(a == b, one));
    case OP_NE:
        EACH_LANE(only_if(a != b, one));
    case OP_RELU:
        EACH_LANE(maximum(a, splat(0)));
    case OP_MIN:
        EACH_LANE(minimum(a, b));
    case OP_MAX:
        EACH_LANE(maximum(a, b));
    case OP_CLAMP:
        EACH_LANE(minimum(maximum(a, b), c));
    case OP_WHERE:
        EACH_LANE(pick(a != 0, b, c));
    default:
        round_lanes(rounder, first, out, n);
        return;
    }
    const bool keeps_format = op == OP_NEG || op == OP_ABS || op == OP_RELU || op == OP_WHERE || op_is_comparison(op) ||
                              (op >= OP_MIN && op <= OP_CLAMP);
    if (!keeps_format)
        round_lanes(rounder, out, out, n);
}

/* Several vectors at once, because each step of Horner's rule waits for the last. */
INLINE void horner(const double *coefficient, int terms, const vec t[CHAINS], vec sum[CHAINS])
{
    UNROLLED
    for (size_t j = 0; j < CHAINS; j++)
        sum[j] = splat(terms ? coefficient[terms - 1] : 0);
    for (int k = terms - 2; k >= 0; k--) {
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++)
            sum[j] = sum[j] * t[j] + coefficient[k];
    }
}

INLINE vec nearest_grid_point(vec v)
{
    const int64_t step = INT64_C(1) << (53 - GRID_BITS);
    return (vec)(((bits)v + step / 2) & -step);
}

/* r is g + offset for the grid point g. The offset's sign is certain if it outweighs the bound; or if the tail's sign
 * is known and the head does not lean the other way; or if there is no error at all. */
INLINE vec join_head(const struct piece *piece, vec numerator, vec tail, double inverse, vec *rest, vec *margin)
{
    const vec sign = splat(piece->sign);
    if (piece->sign)
        tail = greater(tail * sign, splat(0)) * sign;
    const vec g = nearest_grid_point(numerator * inverse + tail);
    const vec lean = (numerator - g * piece->denominator) * inverse, offset = lean + tail;
    const vec least = greater(binade(g) * 0x1p-52, splat(power_of_two(-PROXY_EXPONENT)));
    vec nudged = signed_by(greater(magnitude(offset), least), offset);
    *margin = magnitude(offset);
    if (piece->sign) {
        const bits agrees = lean * sign >= 0;
        nudged = pick(agrees, magnitude(nudged) * sign, nudged);
        *margin = pick(agrees, splat(INFINITY), *margin);
    } else if (piece->bound == 0) {
        nudged = only_if(offset != 0, nudged);
        *margin = splat(INFINITY);
    }
    const vec value = g + nudged;
    *rest = (g - value) + offset;
    return value;
}

INLINE double approximate_as(const struct piece *given, const double *x, double *value, double *rest, double *margin,
                             size_t n, bool headed)
{
    const struct piece piece = *given;
    const double inverse = 1 / piece.denominator;
    vec least_margin = splat(INFINITY);
    for (size_t i = 0; i < n; i += (size_t)CHAINS * WIDTH) {
        vec input[CHAINS], t[CHAINS], tail[CHAINS], numerator[CHAINS];
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++) {
            input[j] = load(x + i + j * WIDTH);
            t[j] = (input[j] - piece.centre) * piece.inverse_step;
        }
        horner(piece.coefficient, piece.terms, t, tail);
        if (headed)
            horner(piece.numerator, piece.head_terms, input, numerator);
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++) {
            vec v = tail[j], over = splat(0), distance = magnitude(v - nearest_grid_point(v));
            if (headed)
                v = join_head(&piece, numerator[j], tail[j], inverse, &over, &distance);
            store(value + i + j * WIDTH, v);
            store(rest + i + j * WIDTH, over);
            store(margin + i + j * WIDTH, distance);
            least_margin = lesser(distance, least_margin);
        }
    }
    return least_lane(least_margin);
}

static double approximate(const struct piece *piece, const double *x, double *value, double *rest, double *margin,
                          size_t n)
{
    return piece->kind == PIECE_HEADED ? approximate_as(piece, x, value, rest, margin, n, true)
                                       : approximate_as(piece, x, value, rest, margin, n, false);
}

/* The heads' product has 50 bits, so it is exact, as is its distance from the grid. Any doubt is at least 2^-29 of its
 * tail; the factor on it covers the roundings and the product of the two tails. */
static double multiply(const struct split *f, const double *const g[SPLIT_PARTS], double *value, double *rest,
                       double *margin, size_t n)
{
    const double f_head = f->part[SPLIT_HEAD], f_tail = f->part[SPLIT_TAIL], f_doubt = f->part[SPLIT_DOUBT];
    vec least_margin = splat(INFINITY);
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec g_head = load(g[SPLIT_HEAD] + i), g_tail = load(g[SPLIT_TAIL] + i), heads = f_head * g_head;
        const vec tails = f_head * g_tail + f_tail * (g_head + g_tail);
        const vec doubt = (fabs(f_head) * load(g[SPLIT_DOUBT] + i) + f_doubt * magnitude(g_head)) * (1 + 0x1p-21);
        const vec point = nearest_grid_point(heads + tails), offset = (heads - point) + tails;
        const vec v =
            point + only_if(offset != 0, signed_by(greater(magnitude(offset), binade(point) * 0x1p-52), offset));
        const vec spare = magnitude(offset) - doubt;
        store(value + i, v);
        store(rest + i, (point - v) + offset);
        store(margin + i, spare);
        least_margin = lesser(spare, least_margin);
    }
    return least_lane(least_margin);
}

/* With `simple`, for round to nearest even with subnormals, and no tolerance. */
INLINE struct measurement measure_as(const struct rounder rounder, const double *ys, const double *rs,
                                     const double *rests, double atol, double *ulps, size_t n, bool simple)
{
    vec sums[PARTS] = {{0}}, ulp_max = {0}, abs_max = {0};
    vec y_lo = splat(INFINITY), y_hi = -y_lo, r_lo = y_lo, r_hi = y_hi;
    bits misrounded = {0}, excused = {0};
    for (size_t group = 0; group < n; group += LANE_GROUP) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++) {
            const size_t i = group + part * WIDTH;
            const vec y = load(ys + i), r = load(rs + i), error = magnitude((y - r) - load(rests + i));
            vec spacing = greater(binade(r), splat(rounder.min_normal)) * rounder.relative_spacing;
            if (simple) {
                misrounded += signed_by(y, r) != nearest_multiple(magnitude(r), spacing);
            } else {
                misrounded += y != (rounder.rounding == ROUND_NEAREST_EVEN ? rounded(&rounder, r, true)
                                                                           : rounded(&rounder, r, false));
                excused += error <= atol;
                spacing = pick(magnitude(r) < rounder.least, splat(rounder.least), spacing);
            }
            const vec ulp = error * (vec)(INT64_C(0x7FE0000000000000) - (bits)spacing); /* 1/spacing */
            store(ulps + i, ulp);
            sums[part] += ulp;
            ulp_max = greater(ulp, ulp_max);
            abs_max = greater(error, abs_max);
            y_lo = lesser(y, y_lo);
            y_hi = greater(y, y_hi);
            r_lo = lesser(r, r_lo);
            r_hi = greater(r, r_hi);
        }
    }
    return (struct measurement){total(sums),
                                greatest_lane(ulp_max),
                                greatest_lane(abs_max),
                                times_true(misrounded),
                                times_true(excused),
                                {least_lane(y_lo), greatest_lane(y_hi), 0},
                                {least_lane(r_lo), greatest_lane(r_hi), 0}};
}

static struct measurement measure(const struct rounder *rounder, const double *y, const double *r, const double *rest,
                                  double atol, double *ulps, size_t n)
{
    if (rounder->rounding == ROUND_NEAREST_EVEN && !rounder->flush && atol < 0)
        return measure_as(*rounder, y, r, rest, atol, ulps, n, true);
    return measure_as(*rounder, y, r, rest, atol, ulps, n, false);
}

#define EVERY_LOOP ramp, extent, dot, round_lanes, operate, approximate, multiply, measure

#endif
