/* Operations on the bits of a normal double. */
#ifndef ACTPREC_NUMERICS_EXACT_DOUBLES_H
#define ACTPREC_NUMERICS_EXACT_DOUBLES_H

#include "base/number.h"

enum { DOUBLE_FRACTION_BITS = 52 };

static inline double next_toward_zero(double value)
{
    return double_of(bits_of(value) - 1);
}

/* Applied to an inexact result that was rounded toward zero, this rounds it to odd. */
static inline double with_odd_last_bit(double value)
{
    return double_of(bits_of(value) | 1);
}

/* Rounds toward zero, keeping so many bits after the leading one. */
static inline double truncated_to(double value, int fraction_bits)
{
    const int dropped = DOUBLE_FRACTION_BITS - fraction_bits;
    return double_of(bits_of(value) >> dropped << dropped);
}

/* The largest power of two that divides it. */
static inline double grain_of(double value)
{
    const int trailing_zeros = __builtin_ctzll(bits_of(value) | UINT64_C(1) << DOUBLE_FRACTION_BITS);
    return power_of_two(exponent_of(value) - DOUBLE_FRACTION_BITS + trailing_zeros);
}

#endif
