/* The largest magnitude of each stage before the block's last matrix, and where it is reached. */
#ifndef ACTPREC_ANALYSIS_MODEL_STAGES_H
#define ACTPREC_ANALYSIS_MODEL_STAGES_H

#include "analysis/model/block.h"
#include "analysis/model/report.h"

/* `points` has a row for each stage, which gets the point of the unit sphere at which the stage is largest. This also
 * fills the block's `activation`, `activations` and `hidden`. */
bool bound_stages(struct block *block, const struct formula *activation, double bounds[STAGE_OUT], struct matrix points,
                  struct error *error);
/* Of one unit of `pre`, `up` or `act`. */
struct extent stage_extent(const struct block *block, enum stage stage, size_t unit);
/* The units whose activation is zero on every input. */
size_t count_dead_units(const struct block *block);

#endif
