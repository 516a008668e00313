/* Witnesses: from a point of the unit sphere to an input of the normalisation, and what the block makes of that. */
#ifndef ACTPREC_MODEL_BOUNDS_WITNESS_H
#define ACTPREC_MODEL_BOUNDS_WITNESS_H

#include "model/bounds/block.h"
#include "model/stage.h"

/* The s at which a unit's activation is greatest on that side. */
double peak_position(const struct feed_forward *block, size_t unit, enum side side);
/* A point with direction . t = s. The rest of its length goes as far along sign * toward as it can; `toward` may be
 * NULL. */
void point_on_sphere(const struct feed_forward *block, const float *direction, double s, const float *toward,
                     double sign, double *point);
/* The stage's element of the greatest magnitude, with its sign, when the normalisation is given this input. */
double replay(const struct feed_forward *block, enum stage stage, const float *input);

#endif
