#include "sweep/engine/classify.h"

#include "base/number.h"
#include "numerics/vector/lanes.h"

#include <math.h>
#include <stdlib.h>

const char *const class_names[CLASS_COUNT] = {
    "overflow",      "spurious_nonfinite", "zero",       "true_zero", "underflow_zero",
    "spurious_zero", "subnormal",          "wrong_sign", "undefined", "undecided",
};
const char *const became_names[BECAME_COUNT] = {"inf", "nan", "max", "other"};

enum y_size { Y_ZERO, Y_SUBNORMAL, Y_NORMAL, Y_INFINITE };
enum r_size { R_ZERO, R_BELOW_LEAST, R_HELD, R_OVERFLOWS };

int zone_of_r(const struct format *format, double r)
{
    const int zone = (r != 0) + (fabs(r) >= format->least) + (fabs(r) > format->max && format_overflows(format, r));
    return r < 0 ? -zone : zone;
}

unsigned classes_of(const struct format *format, double y, double r)
{
    static const enum input_class kind_of_zero[] = {[R_ZERO] = CLASS_TRUE_ZERO,
                                                    [R_BELOW_LEAST] = CLASS_UNDERFLOW_ZERO,
                                                    [R_HELD] = CLASS_SPURIOUS_ZERO,
                                                    [R_OVERFLOWS] = CLASS_SPURIOUS_ZERO};
    const int y_zone = isnan(y) ? Y_INFINITE : zone_of_y(format, y), r_zone = zone_of_r(format, r);
    const bool overflow = abs(r_zone) == R_OVERFLOWS;
    const unsigned classes = (unsigned)overflow << CLASS_OVERFLOW;
    if (abs(y_zone) == Y_INFINITE)
        return classes | (unsigned)!overflow << CLASS_SPURIOUS_NONFINITE;
    if (y_zone == Y_ZERO)
        return classes | 1U << CLASS_ZERO | 1U << kind_of_zero[abs(r_zone)];
    return classes | (unsigned)(abs(y_zone) == Y_SUBNORMAL) << CLASS_SUBNORMAL |
           (unsigned)(y_zone * r_zone < 0) << CLASS_WRONG_SIGN;
}

bool can_measure(const struct format *format, double y, double r)
{
    return isfinite(y) && !isnan(r) && !format_overflows(format, r);
}

double shortfall_of(const struct format *format, double y, double r)
{
    if (!isfinite(y) || !format_overflows(format, r))
        return 0;
    return fabs(y - copysign(format->max, r)) / format_spacing(format, format->max);
}

bool is_excused(const struct classification *classified, double atol)
{
    return classified->measured && fmax(classified->abs_error, classified->exact ? 0 : LEAST_KNOWN_ERROR) <= atol;
}

static enum became kind_of_result(const struct format *format, double y)
{
    if (!isfinite(y))
        return isnan(y) ? BECAME_NAN : BECAME_INF;
    return fabs(y) == format->max ? BECAME_MAX : BECAME_OTHER;
}

struct classification classify(const struct format *format, double y, struct exact_result r)
{
    struct classification classified = {.correct = format_round(format, r.value), .became = BECAME_OTHER};
    if (exact_status(r) != VALUE_KNOWN) {
        classified.classes = 1U << (exact_status(r) == VALUE_UNDEFINED ? CLASS_UNDEFINED : CLASS_UNDECIDED);
        return classified;
    }
    classified.classes = classes_of(format, y, r.value);
    classified.misrounded = !same_value(y, classified.correct);
    classified.became = kind_of_result(format, y);
    classified.shortfall = shortfall_of(format, y, r.value);
    classified.measured = can_measure(format, y, r.value);
    if (classified.measured) {
        const double difference = (y - r.value) - r.rest;
        classified.exact = y == r.value;
        classified.abs_error = fabs(difference);
        classified.ulps = classified.abs_error / format_spacing(format, r.value);
        classified.bias = r.value != 0 && (difference < 0) != (r.value < 0) ? -classified.ulps : classified.ulps;
    }
    return classified;
}
