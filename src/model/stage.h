/* The values that a forward pass stores, in the order in which a block computes them. */
#ifndef ACTPREC_MODEL_STAGE_H
#define ACTPREC_MODEL_STAGE_H
#include "model/checkpoint/types.h"

enum stage {
    STAGE_WEIGHTS,
    STAGE_VISION,
    STAGE_EMBEDDING,
    STAGE_ATTENTION_NORM,
    STAGE_Q,
    STAGE_K,
    STAGE_V,
    STAGE_SCORES,
    STAGE_ATTENTION_OUT,
    STAGE_ATTENTION_POST_NORM,
    STAGE_CROSS_NORM,
    STAGE_CROSS_Q,
    STAGE_CROSS_K,
    STAGE_CROSS_V,
    STAGE_CROSS_SCORES,
    STAGE_CROSS_OUT,
    STAGE_NORM,
    STAGE_MAMBA,
    STAGE_ROUTER,
    STAGE_PRE,
    STAGE_UP,
    STAGE_ACT,
    STAGE_PRODUCT,
    STAGE_OUT,
    STAGE_POST_NORM,
    STAGE_RESIDUAL,
    STAGE_FINAL_NORM,
    STAGE_HEAD,
    STAGE_HEAD_NORM,
    STAGE_LOGITS,
    STAGE_COUNT
};

extern const char *const stage_names[STAGE_COUNT];

/* Those that a kind of sublayer has of them. */
struct sublayer_stages {
    enum stage norm, out, post_norm;
    enum stage q, k, v, scores;
};

struct sublayer_stages stages_of(enum sublayer_kind kind);

#endif
