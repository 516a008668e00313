/* The search for an input with a large output: gradient ascent on the sphere, from many starts at once. */
#ifndef ACTPREC_ANALYSIS_MODEL_ASCENT_H
#define ACTPREC_ANALYSIS_MODEL_ASCENT_H

#include "analysis/model/block.h"

enum search_effort { SEARCH_BRIEF, SEARCH_THOROUGH };

/* Starts from the outputs with the greatest bounds, and leaves the best point that it finds. */
void search_outputs(const struct block *block, const double *bounds, enum search_effort effort, double *point);

#endif
