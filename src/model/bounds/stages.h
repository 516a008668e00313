/* The largest magnitude of each stage from `pre` up to the block's last matrix, and where it is reached. */
#ifndef ACTPREC_MODEL_BOUNDS_STAGES_H
#define ACTPREC_MODEL_BOUNDS_STAGES_H

#include "model/bounds/block.h"
#include "model/stage.h"

/* `points` has a row for each stage, which gets the point of the unit sphere at which the stage is largest. This also
 * fills the block's `activation`, `activations` and `hidden`. */
bool bound_stages(struct feed_forward *block, const struct formula *activation, double bounds[STAGE_OUT],
                  struct matrix points, struct error *error);
/* Of one unit of `pre`, `up` or `act`. */
struct bounds stage_extent(const struct feed_forward *block, enum stage stage, size_t unit);
/* The units whose activation is zero on every input. */
size_t count_dead_units(const struct feed_forward *block);

#endif
