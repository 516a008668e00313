/* Bounds on an attention sublayer. Its q, k and v are affine in points of the unit ball, and a softmax mixes values. */
#ifndef ACTPREC_MODEL_BOUNDS_ATTENTION_H
#define ACTPREC_MODEL_BOUNDS_ATTENTION_H

#include "model/bounds/norm.h"

struct attention_request {
    const struct stored_attention *weights;
    const struct normalisation *of_queries, *of_keys; /* the second feeds the values too */
    enum rotation rotation;
    double rotation_factor, score_factor;
    bool quick; /* no product of matrices is formed */
    size_t threads;
};

/* Of q or k. */
struct query_bound {
    struct layer_peak projected; /* straight from its matrix */
    struct stage_bound unnormed; /* as it enters its own normalisation; zero if it has none */
    struct stage_bound final;    /* as it enters the scores */
};

/* The caller frees the witnesses and `out`. */
struct attention_bounds {
    struct query_bound q, k;
    struct layer_peak v;
    struct stage_bound scores, largest_out;
    struct channel *out;
};

struct attention_bounds bound_attention(const struct attention_request *request);

#endif
