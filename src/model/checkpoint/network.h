/* A checkpoint's network, as tensors whose names and shapes have been checked. A part that the model lacks has no
 * `module`. The names belong to the checkpoint. */
#ifndef ACTPREC_MODEL_CHECKPOINT_NETWORK_H
#define ACTPREC_MODEL_CHECKPOINT_NETWORK_H

#include "model/checkpoint/slice.h"
#include "model/checkpoint/types.h"

enum { MAX_TOKEN_TABLES = 2 };

struct stored_layer {
    const char *module;
    struct slice weight, bias;
};

struct stored_norm {
    const char *module;
    size_t width;
    struct slice gain, shift;
    bool centred, one_plus;
    double epsilon;
};

/* A dense feed-forward block is one of these too. */
struct stored_expert {
    struct stored_layer pre, up, out;
    bool shared;
};

struct stored_attention {
    struct stored_layer q, k, v, out;
    struct stored_norm q_norm, k_norm;
    size_t heads, kv_heads, head_size;
    struct slice score_bias; /* a column for each head */
    bool has_sinks;
};

struct sublayer {
    const struct sublayer_type *type;
    size_t block; /* counted through all the stacks */
    const char *module, *block_module;
    bool unbounded;          /* nothing but `norm` is described */
    struct stored_norm norm; /* the one that feeds it */
    struct stored_norm post_norm;
    struct stored_attention attention;
    struct stored_layer router;
    struct stored_expert *experts;
    size_t expert_count;
};

/* Each position of the stream starts as a row of a table, or as what the convolutions or the projector give. */
struct stored_embedding {
    const char *module;
    struct slice tokens[MAX_TOKEN_TABLES], added[2];
    struct stored_layer convolutions[2];
    struct stored_norm image_norm;
    struct stored_layer image_projector;
    struct stored_norm norm;
};

struct stack {
    const struct stack_type *type;
    struct stored_embedding embedding;
    struct sublayer *sublayers;
    size_t sublayer_count;
    struct stored_norm final_norm;
};

struct stored_head {
    const struct head_type *type;
    struct stored_layer hidden, output;
    struct stored_norm norm;
    bool tied;     /* transformers gives its output the embedding's weights */
    bool borrowed; /* and the file does not hold them twice */
};

struct network {
    struct stack stacks[MAX_STACKS]; /* those that the file has */
    size_t stack_count, block_count;
    struct stored_head *heads;
    size_t head_count;
    const char *vision_tower;
};

#endif
