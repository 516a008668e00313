/* From a row's segments to its figures. */
#ifndef ACTPREC_SWEEP_CONCLUDE_H
#define ACTPREC_SWEEP_CONCLUDE_H

#include "sweep/sweep.h"

/* The tallies, folded always in the same order. Frees the segments. */
struct row row_fold(const struct row_spec *spec, const struct row_detail *detail, struct segments *segments);
/* Fills in row `index` of the sweep from all its segments, with the figures that need the whole row. Frees them. */
void sweep_conclude_row(struct sweep *sweep, size_t index, struct segments *segments);

#endif
