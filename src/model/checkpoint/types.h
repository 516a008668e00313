/* The kinds of model that actprec reads. Each is one row: its sublayers, the names of their tensors, and the keys of
 * config.json that change them. */
#ifndef ACTPREC_MODEL_CHECKPOINT_TYPES_H
#define ACTPREC_MODEL_CHECKPOINT_TYPES_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_STACKS = 2, MAX_LISTED_SUBLAYERS = 6, MAX_RENAMINGS = 7 };

/* A clamped unit is min(a, 7) sigmoid(1.702 min(a, 7)) (clamp(u, -7, 7) + 1). */
enum { CLAMPED_UNIT_LIMIT = 7 };

/* What config.json may turn on or off. Without a key, it is always as `usual` says. */
struct config_switch {
    const char *key;
    bool usual;
};

enum sublayer_kind {
    SUBLAYER_ATTENTION,
    SUBLAYER_CROSS_ATTENTION,
    SUBLAYER_FEED_FORWARD,
    SUBLAYER_MAMBA,
    SUBLAYER_KINDS
};

/* How the first matrices of a sublayer lie in the file. */
enum packing {
    PACKING_APART,
    PACKING_STACKED,     /* in one tensor, one after another */
    PACKING_INTERLEAVED, /* in one tensor, by turns: a head of each, or a unit of each */
};

/* The names of `norm`, `post_norm` and `holder` start from the block, and the others from the holder. In an expert's, #
 * stands for its number; with no #, the experts are the first axis of each tensor. */
struct sublayer_type {
    enum sublayer_kind kind;
    const char *when;      /* the letters of the layers that have it, as config_layer_letter gives them; NULL for all */
    bool another_spelling; /* it replaces the one before it, if the file has its tensors */
    const char *norm, *post_norm, *holder;
    const char *inputs[3]; /* q, k and v; or pre and up. Packed ones have one name */
    const char *out;
    enum packing packing;
    bool transposed; /* matrices are stored input by output */
    struct config_switch input_biases, out_bias;

    /* Attention. */
    bool unbiased_keys;
    const char *q_norm, *k_norm;
    const char *score_bias; /* the first block's table serves its whole stack */
    const char *sinks;

    /* A feed-forward block. */
    bool gated;
    const char *units_key;
    const char *router, *router_offsets;
    const char *shared_inputs, *shared_out; /* an expert that every token goes through */
};

/* Names start from the checkpoint's prefix. Those in a space-separated list need not all be there. */
struct embedding_type {
    const char *tokens;          /* tables of which each position takes one row */
    const char *convolutions[2]; /* for pixels or audio; if there are two, a GELU follows each */
    const char *added[2];
    const char *norm;
};

/* An encoder or a decoder. */
struct stack_type {
    const char *blocks; /* what comes before a block's number */
    const char *count_key, *heads_key;
    struct embedding_type embedding;
    const struct sublayer_type *sublayers[MAX_LISTED_SUBLAYERS];
    const char *final_norm;
    /* Each sublayer's `norm` comes after its addition, and so feeds the next one. */
    bool normalises_after;
};

/* What follows the last normalisation. A list of them ends with a zeroed one. */
struct head_type {
    const char *hidden;      /* a layer with an activation; may be NULL */
    const char *norm;        /* after that */
    const char *output;      /* may be NULL */
    const char *output_bias; /* another name for it */
    bool squashed;           /* the activation is tanh */
    bool of_tokens;          /* the output may be tied to the embedding */
};

enum rotation { ROTATION_NONE, ROTATION_LAST, ROTATION_BEFORE_NORM };

struct norm_type {
    bool centred;              /* LayerNorm, which has a bias too; else RMSNorm */
    bool one_plus;             /* the gain is 1 + the stored weight */
    struct config_switch bare; /* it has no weights; with a key, when that is false */
    const char *epsilon_key;   /* NULL if config.json cannot change it */
    double usual_epsilon;
};

struct model_type {
    const char *names;         /* values of model_type, space-separated */
    const char *loaded_prefix; /* of the modules, in a class with a head */
    struct stack_type stacks[MAX_STACKS];
    const struct head_type *heads;
    struct norm_type norm;
    const char *width_key, *activation_key, *usual_activation;
    size_t usual_heads;
    enum rotation rotation;
    bool usually_tied;
    struct config_switch scaled_embedding; /* by the root of the width */
    struct config_switch parallel;         /* a block's sublayers are added to each other first */
    struct config_switch head_norms;       /* whether q_norm and k_norm are used, if it has a key */
    bool t5_settings;                      /* feed_forward_proj, and a head that is tied whatever the config says */
    bool may_scale_head;                   /* by one over the root of the width */
    bool clamped_units;                    /* gpt-oss's own gated unit */
    bool has_vision;                       /* the text's settings are in text_config */
    /* A setting that is understood only at its usual value, and what the other value means. */
    struct config_switch required;
    const char *otherwise;
    const char *renamings[MAX_RENAMINGS][2]; /* what transformers changes in the names as it loads them */
};

/* A type whose blocks go by two names has two rows, which are neighbours. */
extern const struct model_type model_types[];
extern const size_t model_type_count;

#endif
