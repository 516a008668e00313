#include "analysis/sweep/classify.h"

#include "base/number.h"

#include <math.h>

const char *const class_names[CLASS_COUNT] = {
    "overflow",      "spurious_nonfinite", "zero",       "true_zero", "underflow_zero",
    "spurious_zero", "subnormal",          "wrong_sign", "undefined", "undecided",
};
const char *const became_names[BECAME_COUNT] = {"inf", "nan", "max", "other"};

static unsigned classes_of(const struct format *format, double y, double r)
{
    const bool overflow = format_overflows(format, r);
    unsigned classes = (unsigned)overflow << CLASS_OVERFLOW;
    if (!isfinite(y))
        return classes | (unsigned)!overflow << CLASS_SPURIOUS_NONFINITE;
    if (y == 0) {
        const enum input_class kind = r == 0                    ? CLASS_TRUE_ZERO
                                      : fabs(r) < format->least ? CLASS_UNDERFLOW_ZERO
                                                                : CLASS_SPURIOUS_ZERO;
        return classes | 1U << CLASS_ZERO | 1U << kind;
    }
    classes |= (unsigned)(fabs(y) < format->min_normal) << CLASS_SUBNORMAL;
    return classes | (unsigned)(r != 0 && (y < 0) != (r < 0)) << CLASS_WRONG_SIGN;
}

struct classification classify(const struct format *format, double y, struct truth r)
{
    struct classification classified = {.correct = format_round(format, r.value), .became = BECAME_OTHER};
    if (truth_standing(r) != VALUE_KNOWN) {
        classified.classes = 1U << (truth_standing(r) == VALUE_UNDEFINED ? CLASS_UNDEFINED : CLASS_UNDECIDED);
        return classified;
    }
    classified.classes = classes_of(format, y, r.value);
    classified.misrounded = !same_value(y, classified.correct);
    classified.became = isinf(y)                 ? BECAME_INF
                        : isnan(y)               ? BECAME_NAN
                        : fabs(y) == format->max ? BECAME_MAX
                                                 : BECAME_OTHER;
    classified.measured = isfinite(y) && !(classified.classes & 1U << CLASS_OVERFLOW);
    if (classified.measured) {
        classified.abs_error = fabs((y - r.value) - r.rest);
        classified.ulps = classified.abs_error / format_spacing(format, r.value);
    }
    return classified;
}
