/* Bounds on a block's outputs, from its units' extremes and then from all pairs of units. */
#ifndef ACTPREC_MODEL_BOUNDS_OUT_BOUND_H
#define ACTPREC_MODEL_BOUNDS_OUT_BOUND_H

#include "model/bounds/majorant.h"

struct out_bound {
    double *outputs;          /* the least bound so far on each */
    struct majorant majorant; /* the best suited to tightening; zeroed until pairs have been tried */
};

/* As if all units could be extreme at once. This needs no product of matrices. */
struct out_bound bound_by_units(const struct feed_forward *block);
/* Not for clamped units. `quadratic` says that the activation grows as a square. */
void bound_by_pairs(const struct feed_forward *block, bool quadratic, struct out_bound *bound);
/* How far that advances the block's progress. */
size_t bound_by_pairs_steps(size_t units, bool gated, bool has_centres, bool quadratic);
double out_bound_largest(const struct feed_forward *block, const struct out_bound *bound);
void out_bound_free(struct out_bound *bound);

#endif
