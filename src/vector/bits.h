/* Questions about the significant bits of a double. */
#ifndef ACTPREC_VECTOR_BITS_H
#define ACTPREC_VECTOR_BITS_H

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

#endif
