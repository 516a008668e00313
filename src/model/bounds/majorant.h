/* For each unit, a simple function of s that lies over what the unit adds to an output, on either side. Sums of these
 * have largest values that can be bounded. */
#ifndef ACTPREC_MODEL_BOUNDS_MAJORANT_H
#define ACTPREC_MODEL_BOUNDS_MAJORANT_H

#include "model/bounds/sums.h"

enum shape {
    SHAPE_WEDGE,    /* constant + slope s + bend |s| */
    SHAPE_PARABOLA, /* constant + slope s + bend s^2 */
    SHAPE_GATED,    /* constant + bend max(a u, 0) + opposed max(-a u, 0), for the unit's inputs a and u */
};

struct majorant {
    enum shape shape;
    struct weighting bend, opposed; /* never negative */
    double *base;                   /* for each output, a bound on its bias, constants and slopes together */
};

struct majorant majorant_new(const struct feed_forward *block, enum shape shape);
void majorant_free(struct majorant *majorant);

#endif
