/* The largest |f(a) u| of a gated unit. Its two inputs fill an ellipse, and the search is along the rim. */
#ifndef ACTPREC_MODEL_BOUNDS_PRODUCT_H
#define ACTPREC_MODEL_BOUNDS_PRODUCT_H

#include "model/bounds/block.h"

/* The bound over all units, within 0.5% of what `point` gives. Each unit's own, looser, goes into `hidden`. */
double bound_product(struct feed_forward *block, double *point);

#endif
