/* Two compared functions and their difference, at enough points to draw them. */
#ifndef ACTPREC_COMPARE_CURVES_H
#define ACTPREC_COMPARE_CURVES_H

#include "compare/compare.h"

enum { CURVE_POINTS = 1000 };

struct compared_curves {
    double lo, hi;
    double x[CURVE_POINTS], a[CURVE_POINTS], b[CURVE_POINTS], difference[CURVE_POINTS];
};

struct comparison_curves {
    bool has_close_view; /* the range is much wider than where activations bend */
    struct compared_curves whole, close;
};

bool comparison_curves_of(const struct comparison *comparison, struct comparison_curves *curves, struct error *error);

#endif
