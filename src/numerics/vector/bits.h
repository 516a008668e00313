/* Questions about the significant bits of numbers. */
#ifndef ACTPREC_NUMERICS_VECTOR_BITS_H
#define ACTPREC_NUMERICS_VECTOR_BITS_H

#include "base/number.h"

#include <math.h>

/* Whether a normal double, or zero, has at most so many significant bits. */
static inline bool fits_in_bits(double value, int precision)
{
    return bits_of(value) << (11 + precision) == 0;
}

/* Of either sign. */
static inline bool is_power_of_two(double value)
{
    return isnormal(value) && fits_in_bits(value, 1);
}

/* The number in (low, high] with the most trailing zeros. */
static inline uint64_t roundest_between(uint64_t low, uint64_t high)
{
    const int highest_difference = 63 - __builtin_clzll(low ^ high);
    return high >> highest_difference << highest_difference;
}

#endif
