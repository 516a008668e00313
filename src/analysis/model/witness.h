/* Witnesses: from a point of the unit sphere to an input of the normalisation, and what the block makes of that. */
#ifndef ACTPREC_ANALYSIS_MODEL_WITNESS_H
#define ACTPREC_ANALYSIS_MODEL_WITNESS_H

#include "analysis/model/block.h"
#include "analysis/model/report.h"

/* The s at which a unit's activation is greatest on that side. */
double peak_position(const struct block *block, size_t unit, enum side side);
/* A point with direction . t = s. The rest of its length goes as far along sign * toward as it can; `toward` may be
 * NULL. */
void point_on_sphere(const struct block *block, const double *direction, double s, const double *toward, double sign,
                     double *point);
/* The input that the normalisation turns into this point, in floats that fp16 can hold too. The caller frees it. */
float *witness_of(const struct block *block, const double *point);
/* The stage's element of the greatest magnitude, with its sign, when the normalisation is given this input. */
double replay(const struct block *block, enum stage stage, const float *input);

#endif
