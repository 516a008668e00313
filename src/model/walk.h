/* The state of an analysis as it walks through a network, and the steps that it takes. */
#ifndef ACTPREC_MODEL_WALK_H
#define ACTPREC_MODEL_WALK_H

#include "model/analysis.h"
#include "model/bounds/block.h"

struct model_walk {
    const struct checkpoint *checkpoint;
    const struct model_request *request;
    struct model_result *model;
    struct formula activation;
    struct bounds signal; /* the range of pixels or audio */
    size_t threads;
    struct feed_forward block; /* room that the feed-forward sublayers share */
    size_t block_number;       /* that stages are recorded in */
};

/* One value of a stage. A row takes the largest of them. */
struct stage_value {
    const char *module, *computed_by;
    size_t units;
    struct stage_bound bound;
    double reached; /* only with a witness */
    float *witness; /* is taken; may be NULL */
    size_t witness_width;
};

struct stage_result *walk_record(struct model_walk *walk, enum stage stage, struct stage_value value);

/* Reads the normalisation, and records its output. The caller frees it. */
struct normalisation walk_norm(struct model_walk *walk, enum stage stage, const char *module,
                               const struct stored_norm *stored);

/* Notes that the stage's values, up to this bound, enter a normalisation. */
void walk_square(struct model_walk *walk, struct stage_result *result, struct stage_bound bound, size_t width);

/* Records the layer's results. The caller frees its units. */
struct unit *walk_layer(struct model_walk *walk, enum stage stage, const char *module, const struct normalisation *norm,
                        const struct stored_layer *layer);

/* These give what joins the residual stream, channel by channel, which the caller frees; NULL on failure. */
struct channel *walk_embedding(struct model_walk *walk, const struct stored_embedding *embedding);
struct channel *walk_feed_forward(struct model_walk *walk, const struct sublayer *sublayer,
                                  const struct normalisation *norm, struct error *error);

/* How far walk_feed_forward advances the progress. */
size_t feed_forward_steps(const struct model_walk *walk, const struct sublayer *sublayer);

bool walk_heads(struct model_walk *walk, const struct stored_norm *final_norm, struct error *error);

#endif
