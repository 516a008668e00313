/* Which stages of a model a power of two can be moved out of, with the network staying the same. */
#ifndef ACTPREC_MODEL_FIX_REACH_H
#define ACTPREC_MODEL_FIX_REACH_H

#include "model/checkpoint/checkpoint.h"
#include "model/stage.h"

/* A clause, such as "its epsilon is not in its config"; NULL if the residual stream can be scaled. */
const char *why_stream_is_fixed(const struct checkpoint *checkpoint);

bool scale_reaches(const struct checkpoint *checkpoint, enum stage stage);

/* Whether the last normalisation feeds only last layers, which can then take a factor from it. */
bool final_norm_is_inner(const struct checkpoint *checkpoint);

#endif
