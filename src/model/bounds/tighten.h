/* The costly bound on a block's outputs: the greatest eigenvalue of a quadratic form that lies over the majorants. */
#ifndef ACTPREC_MODEL_BOUNDS_TIGHTEN_H
#define ACTPREC_MODEL_BOUNDS_TIGHTEN_H

#include "model/bounds/out_bound.h"

/* Tries to bring every output's bound below the limit, after bound_by_pairs. It stops at the first output for which it
 * cannot, or when a fixed amount of work is spent. */
void tighten(const struct feed_forward *block, double limit, struct out_bound *bound);

#endif
