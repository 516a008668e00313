/* Evaluating r on lanes, with the margin by which each lane's cell of the grid is certain. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_APPROXIMATE_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_APPROXIMATE_H

#include "base/number.h"
#include "numerics/vector/loops/round.h"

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
    return rounded_to_bits(v, GRID_BITS);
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
    const vec least = greater(last_place(g), splat(power_of_two(-PROXY_EXPONENT)));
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

/* `terms` is a constant in each use, so that Horner's rule is unrolled. */
INLINE bool evaluate_with(const struct piece piece, const double *x, double *out, size_t n, int terms, bool to_float)
{
    vec least_margin = splat(INFINITY);
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec v = polynomial(piece.coefficient, terms, (load(x + i) - piece.centre) * piece.inverse_step);
        least_margin = lesser(magnitude(v - nearest_grid_point(v)), least_margin);
        store(out + i, to_float ? through_float(v) : v);
    }
    return least_lane(least_margin) > piece.bound;
}

INLINE bool evaluate_as(const struct piece *piece, const double *x, double *out, size_t n, bool to_float)
{
    if (piece->terms <= 3)
        return evaluate_with(*piece, x, out, n, 3, to_float);
    if (piece->terms <= 5)
        return evaluate_with(*piece, x, out, n, 5, to_float);
    return piece->terms <= 7 ? evaluate_with(*piece, x, out, n, 7, to_float)
                             : evaluate_with(*piece, x, out, n, PIECE_TERMS, to_float);
}

static bool evaluate_rounded(const struct piece *piece, const struct rounder *rounder, const double *x, double *out,
                             size_t n)
{
    if (rounder->is_float)
        return evaluate_as(piece, x, out, n, true);
    const bool certain = evaluate_as(piece, x, out, n, false);
    round_lanes(rounder, out, out, n);
    return certain;
}

#endif
