/* An activation enclosed in a narrow band of straight segments. MPFR proves the band once, and it then answers for
 * millions of units in doubles. */
#ifndef ACTPREC_MODEL_BOUNDS_BAND_H
#define ACTPREC_MODEL_BOUNDS_BAND_H

#include "numerics/expr/expr.h"

/* Away from a jump, a segment's error is at most this much of |f|, or of the band's `floor` where |f| is less. */
#define BAND_TOLERANCE 0x1p-15

/* From `start` to `end`, both included, f(x) is within `error` of middle + slope (x - centre). The error covers the
 * rounding of that line too. */
struct band_segment {
    double start, end, centre;
    double middle, slope, error;
};

struct activation_band {
    struct band_segment *segments; /* in order, from -reach to reach */
    size_t count;
    double reach, floor;
};

/* For a formula of x from exact_formula. It does nothing if the band is already as wide and as fine. A zeroed band is
 * an empty one. */
bool band_cover(struct activation_band *band, const struct formula *formula, double reach, double floor,
                struct error *error);
void band_free(struct activation_band *band);

static inline double segment_value(const struct band_segment *segment, double x)
{
    return segment->middle + segment->slope * (x - segment->centre);
}

#endif
