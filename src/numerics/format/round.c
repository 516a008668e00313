/* Rounding a double to a format. */
#include "numerics/format/format.h"

#include "base/number.h"

#include <math.h>

static int spacing_exponent(const struct format *format, double value)
{
    const int exponent = exponent_of(value);
    return (exponent > format->emin ? exponent : format->emin) - format->frac_bits;
}

double format_spacing(const struct format *format, double value)
{
    if (format->flush && fabs(value) < format->min_normal)
        return format->min_normal;
    const int exponent = spacing_exponent(format, value);
    return format_is_fp64(format) ? ldexp(1, exponent) : power_of_two(exponent);
}

static bool rounds_toward_zero(const struct format *format, bool negative)
{
    return format->rounding == ROUND_TO_ZERO || format->rounding == (negative ? ROUND_UP : ROUND_DOWN);
}

/* The magnitude after rounding a finite value with no upper limit on the exponent. */
static double rounded_magnitude(const struct format *format, double value)
{
    const int exponent = spacing_exponent(format, value);
    const double magnitude = fabs(value), steps = magnitude * power_of_two(-exponent);
    const int64_t whole = (int64_t)steps;
    const double fraction = steps - (double)whole;
    const bool is_odd = whole % 2 != 0;
    bool away;
    if (format->rounding == ROUND_NEAREST_EVEN)
        away = (fraction > 0.5) | ((fraction == 0.5) & is_odd); /* no branch: the processor cannot predict this one */
    else if (format->rounding == ROUND_NEAREST_AWAY)
        away = fraction >= 0.5;
    else
        away = fraction > 0 && !rounds_toward_zero(format, value < 0);
    return (double)(whole + away) * power_of_two(exponent);
}

bool format_overflows(const struct format *format, double value)
{
    return fabs(value) > format->max && (isinf(value) || rounded_magnitude(format, value) > format->max);
}

double format_infinity_result(const struct format *format, bool negative)
{
    if (format->saturate || format->specials == SPECIALS_NONE)
        return negative ? -format->max : format->max;
    if (format->specials == SPECIALS_IEEE)
        return negative ? -INFINITY : INFINITY;
    return NAN;
}

double format_overflow_result(const struct format *format, bool negative)
{
    if (rounds_toward_zero(format, negative))
        return negative ? -format->max : format->max;
    return format_infinity_result(format, negative);
}

double format_round(const struct format *format, double value)
{
    if (isnan(value))
        return NAN;
    if (isinf(value))
        return format_infinity_result(format, value < 0);
    if (format_is_fp64(format))
        return value;
    const double magnitude = rounded_magnitude(format, value);
    if (magnitude > format->max)
        return format_overflow_result(format, value < 0);
    if (magnitude < format->least)
        return format->specials == SPECIALS_FNUZ ? 0 : copysign(0, value);
    return copysign(magnitude, value);
}
