/* What is said of one input: the definitions of the classes and of the ULP error. */
#ifndef ACTPREC_SWEEP_ENGINE_CLASSIFY_H
#define ACTPREC_SWEEP_ENGINE_CLASSIFY_H

#include "numerics/exact/reference.h"

#include <math.h>

enum input_class {
    CLASS_OVERFLOW,
    CLASS_SPURIOUS_NONFINITE,
    CLASS_ZERO,
    CLASS_TRUE_ZERO,
    CLASS_UNDERFLOW_ZERO,
    CLASS_SPURIOUS_ZERO,
    CLASS_SUBNORMAL,
    CLASS_WRONG_SIGN,
    CLASS_UNDEFINED,
    CLASS_UNDECIDED,
    CLASS_COUNT
};

enum became { BECAME_INF, BECAME_NAN, BECAME_MAX, BECAME_OTHER, BECAME_COUNT };

extern const char *const class_names[CLASS_COUNT];
extern const char *const became_names[BECAME_COUNT];

struct classification {
    unsigned classes; /* a bit for each */
    bool measured, misrounded;
    bool exact;         /* y is r itself */
    enum became became; /* what kind of value y is */
    double correct;
    double ulps, abs_error; /* 0 unless measured */
    double shortfall;       /* where r overflows and y is finite: its ULP from the largest value of r's sign; else 0 */
    double bias;            /* `ulps`, negated if y falls short of r as seen from zero */
};

struct classification classify(const struct format *format, double y, struct exact_result r);
/* The least distance, in ULP, at which a finite y counts as a wrong overflow where no budget gives another. */
#define WRONG_OVERFLOW_ULP 1

/* Parts of that, for an r that stands for the exact one as an exact_result's value does. It is not NaN in the first. */
unsigned classes_of(const struct format *format, double y, double r);
double shortfall_of(const struct format *format, double y, double r);
bool can_measure(const struct format *format, double y, double r);
/* Whether `--atol` excuses the input. It is negative for none. */
bool is_excused(const struct classification *classified, double atol);

/* The classes depend only on the zones of y and of r. Zones are numbered in increasing order, from 0 for zero, so all
 * the values between two of one zone are in it too. Not for NaN. */
int zone_of_r(const struct format *format, double r);

static inline int zone_of_y(const struct format *format, double y)
{
    const double size = fabs(y);
    const int zone = (size > 0) + (size >= format->min_normal) + (size > format->max);
    return y < 0 ? -zone : zone;
}

#endif
