/* Evaluating r on lanes, with the margin by which each lane's cell of the grid is certain. */
#ifndef ACTPREC_VECTOR_LOOPS_APPROXIMATE_H
#define ACTPREC_VECTOR_LOOPS_APPROXIMATE_H

#include "base/number.h"
#include "vector/lanes.h"
#include "vector/simd.h"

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
        const vec v = point + only_if(offset != 0, signed_by(greater(magnitude(offset), last_place(point)), offset));
        const vec spare = magnitude(offset) - doubt;
        store(value + i, v);
        store(rest + i, (point - v) + offset);
        store(margin + i, spare);
        least_margin = lesser(spare, least_margin);
    }
    return least_lane(least_margin);
}

#endif
