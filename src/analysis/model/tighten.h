/* The costly bound on a block's outputs: the greatest eigenvalue of a quadratic form that lies over the majorants. */
#ifndef ACTPREC_ANALYSIS_MODEL_TIGHTEN_H
#define ACTPREC_ANALYSIS_MODEL_TIGHTEN_H

#include "analysis/model/out_bound.h"

/* Tries to bring every output's bound below the limit, after bound_by_pairs. It stops at the first output for which it
 * cannot, or when a fixed amount of work is spent. */
void tighten(const struct block *block, double limit, struct out_bound *bound);

#endif
