/* How far a feed-forward block's stages can move when its weights and its earlier stages are rounded to 16 bits. */
#ifndef ACTPREC_MODEL_BOUNDS_DRIFT_H
#define ACTPREC_MODEL_BOUNDS_DRIFT_H

#include "model/bounds/block.h"
#include "model/stage.h"

/* What can reach a unit's activation, in the coarsest of the formats. */
struct bounds drifted_inputs(const struct feed_forward *block, size_t unit);

/* After bound_stages, which gives `exact`. This fills the block's `hidden_drift` too. */
void bound_rounded_stages(struct feed_forward *block, const double exact[STAGE_OUT],
                          struct stage_bound bounds[STAGE_OUT]);

/* For inputs of these sizes, which drift by so much: the drift of a row's sum, with its bias. */
struct row_inputs {
    double *weights; /* the drift that each input adds for each unit of its weight */
    double constant;
    double relative; /* of the bias */
    size_t count;
};

struct row_inputs row_inputs_new(struct storing storing, size_t count);
void row_inputs_set(struct row_inputs *inputs, struct storing storing, size_t index, double size, double drift);
double row_drift(const struct row_inputs *inputs, const float *row, double bias);

/* Of each channel of the output, after bound_rounded_stages. The caller frees it. */
double *output_drifts(const struct feed_forward *block);

#endif
