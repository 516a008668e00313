#include "report/chart/scale.h"

#include <math.h>

/* Multiplies the part of a logarithm that lies beyond the focus. */
static double stretch(double decades, double factor)
{
    const double beyond = fabs(decades) - (double)FOCUS_DECADES;
    return beyond > 0 ? copysign((double)FOCUS_DECADES + beyond * factor, decades) : decades;
}

static double log_length(const struct scale *scale, double magnitude)
{
    return stretch(log10(magnitude), 1 / fmax(scale->squeeze, 1));
}

static double log_magnitude(const struct scale *scale, double length)
{
    return pow(10, stretch(length, fmax(scale->squeeze, 1)));
}

/* The linear part is a gap between the two signs, or where there is one sign a quarter of the axis. */
static double linear_length(const struct scale *scale)
{
    const double decades = log_length(scale, fmax(-scale->lo, scale->hi)) - log_length(scale, scale->linear_below);
    const bool both_signs = scale->lo < -scale->linear_below && scale->hi > scale->linear_below;
    return both_signs ? fmax(decades / 16, 0.45) : fmax(decades / 3, 0.7);
}

static double length_of(const struct scale *scale, double value)
{
    if (scale->kind == SCALE_LINEAR)
        return value;
    if (scale->kind == SCALE_LOG)
        return value <= 0 ? -INFINITY : log_length(scale, value);
    if (fabs(value) <= scale->linear_below)
        return value / scale->linear_below * linear_length(scale);
    return copysign(linear_length(scale) + log_length(scale, fabs(value)) - log_length(scale, scale->linear_below),
                    value);
}

double scale_place(const struct scale *scale, double value)
{
    const double start = length_of(scale, scale->lo);
    return (length_of(scale, value) - start) / (length_of(scale, scale->hi) - start);
}

double scale_value(const struct scale *scale, double place)
{
    const double start = length_of(scale, scale->lo);
    const double length = start + place * (length_of(scale, scale->hi) - start);
    if (scale->kind == SCALE_LINEAR)
        return length;
    if (scale->kind == SCALE_LOG)
        return log_magnitude(scale, length);
    const double linear = linear_length(scale);
    if (fabs(length) <= linear)
        return length / linear * scale->linear_below;
    return copysign(log_magnitude(scale, fabs(length) - linear + log_length(scale, scale->linear_below)), length);
}

struct scale scale_padded(struct scale scale, double below, double above)
{
    struct scale padded = scale;
    const double margin = scale.lo == 0 ? 1 : fabs(scale.lo) / 2;
    const double lo = scale.lo < scale.hi ? scale_value(&scale, -below) : scale.lo - margin;
    const double hi = scale.lo < scale.hi ? scale_value(&scale, 1 + above) : scale.hi + margin;
    if (isfinite(lo) && (lo > 0 || scale.kind != SCALE_LOG))
        padded.lo = fmin(lo, scale.lo);
    if (isfinite(hi))
        padded.hi = fmax(hi, scale.hi);
    return padded;
}

struct scale scale_focused(struct scale scale)
{
    const double far = log10(fmax(-scale.lo, scale.hi));
    const double near = log10(fmax(scale.kind == SCALE_LOG ? 0 : scale.linear_below, fmax(scale.lo, -scale.hi)));
    const double beyond = fmax(far, -near) - (double)FOCUS_DECADES;
    if (scale.kind != SCALE_LINEAR && near <= 0 && far >= 0 && beyond > 9)
        scale.squeeze = beyond / 2.5;
    return scale;
}
