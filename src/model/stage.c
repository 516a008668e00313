#include "model/stage.h"

const char *const stage_names[STAGE_COUNT] = {"weights",
                                              "vision",
                                              "embedding",
                                              "attention_norm",
                                              "q",
                                              "k",
                                              "v",
                                              "scores",
                                              "attention_out",
                                              "attention_post_norm",
                                              "cross_norm",
                                              "cross_q",
                                              "cross_k",
                                              "cross_v",
                                              "cross_scores",
                                              "cross_out",
                                              "norm",
                                              "mamba",
                                              "router",
                                              "pre",
                                              "up",
                                              "act",
                                              "product",
                                              "out",
                                              "post_norm",
                                              "residual",
                                              "final_norm",
                                              "head",
                                              "head_norm",
                                              "logits"};

struct sublayer_stages stages_of(enum sublayer_kind kind)
{
    static const struct sublayer_stages stages[SUBLAYER_KINDS] = {
        [SUBLAYER_ATTENTION] = {STAGE_ATTENTION_NORM, STAGE_ATTENTION_OUT, STAGE_ATTENTION_POST_NORM, STAGE_Q, STAGE_K,
                                STAGE_V, STAGE_SCORES},
        [SUBLAYER_CROSS_ATTENTION] = {STAGE_CROSS_NORM, STAGE_CROSS_OUT, STAGE_COUNT, STAGE_CROSS_Q, STAGE_CROSS_K,
                                      STAGE_CROSS_V, STAGE_CROSS_SCORES},
        [SUBLAYER_FEED_FORWARD] = {.norm = STAGE_NORM, .out = STAGE_OUT, .post_norm = STAGE_POST_NORM},
        [SUBLAYER_MAMBA] = {.norm = STAGE_NORM, .out = STAGE_MAMBA},
    };
    return stages[kind];
}
