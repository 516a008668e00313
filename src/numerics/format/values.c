#include "numerics/format/values.h"

#include "base/bounds.h"

#include <math.h>
#include <stdlib.h>

static uint32_t sign_bit(const struct format *format)
{
    return UINT32_C(1) << (format->exp_bits + format->frac_bits);
}

static uint32_t fraction_mask(const struct format *format)
{
    return (UINT32_C(1) << format->frac_bits) - 1;
}

static uint32_t largest_code(const struct format *format)
{
    const uint32_t ones = sign_bit(format) - 1;
    if (format->specials == SPECIALS_IEEE)
        return ones - fraction_mask(format) - 1;
    return ones - (format->specials == SPECIALS_NAN_ONLY);
}

static uint64_t negative_count(const struct format *format)
{
    return (uint64_t)largest_code(format) + (format->specials != SPECIALS_FNUZ);
}

static double magnitude_of(const struct format *format, uint32_t code)
{
    const int field = (int)(code >> format->frac_bits);
    const uint32_t hidden_bit = field ? fraction_mask(format) + 1 : 0;
    const uint32_t significand = hidden_bit + (code & fraction_mask(format));
    return significand * power_of_two((field ? field : 1) - format->bias - format->frac_bits);
}

/* A normal number's leading bit carries into the exponent field, so subnormals need no case of their own. */
static uint32_t code_of(const struct format *format, double magnitude)
{
    const int exponent = magnitude < format->min_normal ? format->emin : exponent_of(magnitude);
    return ((uint32_t)(exponent - format->emin) << format->frac_bits) +
           (uint32_t)(magnitude * power_of_two(format->frac_bits - exponent));
}

double format_decode(const struct format *format, uint32_t code)
{
    const uint32_t magnitude = code & (sign_bit(format) - 1);
    const double sign = code & sign_bit(format) ? -1 : 1;
    if (format->specials == SPECIALS_FNUZ && code == sign_bit(format))
        return NAN;
    if (magnitude <= largest_code(format))
        return sign * magnitude_of(format, magnitude);
    return format->specials == SPECIALS_IEEE && magnitude == largest_code(format) + 1 ? sign * INFINITY : NAN;
}

uint32_t format_encode(const struct format *format, double value)
{
    if (isnan(value))
        return format->specials == SPECIALS_FNUZ ? sign_bit(format) : sign_bit(format) - 1;
    const uint32_t magnitude = isinf(value) ? largest_code(format) + 1 : code_of(format, fabs(value));
    const bool negative = signbit(value) && (magnitude || format->specials != SPECIALS_FNUZ);
    return magnitude | (negative ? sign_bit(format) : 0);
}

uint64_t format_value_count(const struct format *format)
{
    return negative_count(format) + largest_code(format) + 1;
}

double format_value(const struct format *format, uint64_t rank)
{
    if (rank < negative_count(format))
        return -magnitude_of(format, largest_code(format) - (uint32_t)rank);
    return magnitude_of(format, (uint32_t)(rank - negative_count(format)));
}

uint64_t format_rank(const struct format *format, double value)
{
    const uint32_t code = code_of(format, fabs(value));
    return signbit(value) ? largest_code(format) - code : negative_count(format) + code;
}

uint64_t format_count_below(const struct format *format, double limit)
{
    struct bisection search = {0, format_value_count(format)};
    while (search.lo < search.hi)
        bisection_halve(&search, format_value(format, bisection_middle(search)) < limit);
    return search.lo;
}

struct span format_binade(const struct format *format, uint64_t rank)
{
    const uint64_t negatives = negative_count(format), largest = largest_code(format);
    const uint64_t code = rank < negatives ? largest - rank : rank - negatives;
    const uint64_t low = code & ~(uint64_t)fraction_mask(format), top = code | fraction_mask(format);
    const uint64_t high = top < largest ? top : largest;
    if (rank >= negatives)
        return (struct span){negatives + low, negatives + high};
    return (struct span){largest - high, low ? largest - low : negatives - 1};
}

double format_edge(const struct format *format, uint64_t rank)
{
    if (rank == 0)
        return -INFINITY;
    if (rank == format_value_count(format))
        return INFINITY;
    return (format_value(format, rank - 1) + format_value(format, rank)) / 2;
}

struct digits format_digits(const struct format *format, double value)
{
    const struct format nearest = format_unmodified(format);
    const struct digits exact = digits_rounded(value, 7);
    if (!isfinite(value) || strtod(exact.text, NULL) == value)
        return exact;
    for (int significant = 4; significant < 9; significant++) {
        const struct digits digits = digits_rounded(value, significant);
        if (format_round(&nearest, strtod(digits.text, NULL)) == value)
            return digits;
    }
    return digits_rounded(value, 9);
}
