/* The kinds of model that actprec reads, each one row: where its feed-forward blocks lie, and what they compute. */
#ifndef ACTPREC_MODEL_CHECKPOINT_TYPES_H
#define ACTPREC_MODEL_CHECKPOINT_TYPES_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_STACKS = 2 };

/* Keys of config.json. */
struct config_keys {
    const char *width, *units, *epsilon, *activation;
    const char *gating; /* T5's: "gated-NAME" or "NAME" */
};

/* What config.json may turn on or off. Without a key, it is always as `usual` says. */
struct config_switch {
    const char *key;
    bool usual;
};

/* A run of blocks, whose tensors' names start with the checkpoint's prefix, `start`, the block's number and `inner`. */
struct stack {
    const char *start, *inner;
    const char *count_key;
};

/* Modules, named from the block on. `holder` is the one that holds the matrices, if they have one to themselves. */
struct block_names {
    const char *norm, *holder, *pre, *up, *out;
    const char *ungated_pre; /* where config.json chooses whether there is a gate */
    bool fused;              /* `pre` and `up` are the two halves of one matrix */
    bool transposed;         /* matrices are stored input by output */
};

struct model_type {
    const char *names; /* values of model_type, space-separated */
    struct stack stacks[MAX_STACKS];
    struct block_names modules;
    struct config_keys keys;
    const char *usual_activation;
    double usual_epsilon;
    bool centred;  /* LayerNorm, which has a bias too; else RMSNorm */
    bool one_plus; /* the gain is 1 + the stored weight */
    struct config_switch biases;
    const char *affine_key; /* if it is false, the normalisation has no weights */
    /* A setting that is understood only at its usual value, and what the other value means. */
    struct config_switch required;
    const char *otherwise;
};

/* A type whose tensors go by two sets of names has two rows, which are neighbours. */
extern const struct model_type model_types[];
extern const size_t model_type_count;

#endif
