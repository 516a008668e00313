/* The search for an input with a large output: gradient ascent on the sphere, from many starts at once. */
#ifndef ACTPREC_MODEL_BOUNDS_ASCENT_H
#define ACTPREC_MODEL_BOUNDS_ASCENT_H

#include "model/bounds/block.h"

enum search_effort { SEARCH_BRIEF, SEARCH_THOROUGH };

/* Starts from the outputs with the greatest bounds, and leaves the best point that it finds. */
void search_outputs(const struct feed_forward *block, const double *bounds, enum search_effort effort, double *point);

#endif
