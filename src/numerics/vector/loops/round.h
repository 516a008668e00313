/* Rounding lanes to a format. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_ROUND_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_ROUND_H

#include "numerics/vector/lanes.h"
#include "numerics/vector/simd.h"

/* For |v| below 2^51 spacings. Adding a number whose last place is the spacing makes the hardware round to it. */
INLINE vec nearest_multiple(vec v, vec spacing)
{
    const vec shift = spacing * 0x1.8p52;
    return (v + shift) - shift;
}

/* The format's spacing at v, with no overflow. The cap keeps it finite where v is not. */
INLINE vec spacing_at(const struct rounder *rounder, vec v)
{
    return lesser(greater(binade(v), splat(rounder->min_normal)), splat(0x1p700)) * rounder->relative_spacing;
}

INLINE vec by_sign(vec v, const double results[2])
{
    return pick(v < 0, splat(results[1]), splat(results[0]));
}

/* Gives the rounded magnitude `size` the sign of v, and applies the format's limits. */
INLINE vec within_limits(const struct rounder *rounder, vec size, vec v, vec overflow)
{
    return pick(size > rounder->max, overflow, signed_by(only_if(~(size < rounder->least), size), v) + rounder->zero);
}

/* For a format that keeps its subnormals and its -0. */
INLINE vec rounded_simply(const struct rounder *rounder, vec v)
{
    const vec size = nearest_multiple(magnitude(v), spacing_at(rounder, v));
    return signed_by(pick(size > rounder->max, splat(rounder->overflow[0]), size), v);
}

INLINE vec rounded_to_even(const struct rounder *rounder, vec v)
{
    return within_limits(rounder, nearest_multiple(magnitude(v), spacing_at(rounder, v)), v,
                         by_sign(v, rounder->overflow));
}

/* For every mode but ROUND_NEAREST_EVEN. */
INLINE vec rounded_otherwise(const struct rounder *rounder, vec v)
{
    const vec size = magnitude(v), spacing = spacing_at(rounder, v), nearest = nearest_multiple(size, spacing);
    if (rounder->rounding == ROUND_NEAREST_AWAY)
        return within_limits(rounder, nearest + only_if(size - nearest == spacing * 0.5, spacing), v,
                             by_sign(v, rounder->overflow));
    bits away = {0};
    if (rounder->rounding != ROUND_TO_ZERO)
        away = rounder->rounding == ROUND_DOWN ? v < 0 : ~(v < 0);
    const vec correction = only_if(away & (nearest < size), spacing) - only_if(~away & (nearest > size), spacing);
    return within_limits(rounder, nearest + correction, v,
                         pick(size == INFINITY, by_sign(v, rounder->infinity), by_sign(v, rounder->overflow)));
}

INLINE vec rounded(const struct rounder *rounder, vec v)
{
    return rounder->rounding == ROUND_NEAREST_EVEN ? rounded_to_even(rounder, v) : rounded_otherwise(rounder, v);
}

static void round_lanes(const struct rounder *given, const double *in, double *out, size_t n)
{
    const struct rounder rounder = *given; /* a copy, which stores to `out` cannot change */
    if (rounder.is_float)
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, through_float(load(in + i)));
    else if (rounder.rounding == ROUND_NEAREST_EVEN && !rounder.flush && signbit(rounder.zero))
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, rounded_simply(&rounder, load(in + i)));
    else if (rounder.rounding == ROUND_NEAREST_EVEN)
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, rounded_to_even(&rounder, load(in + i)));
    else
        for (size_t i = 0; i < n; i += WIDTH)
            store(out + i, rounded_otherwise(&rounder, load(in + i)));
}

#endif
