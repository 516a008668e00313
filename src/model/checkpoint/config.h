/* What a checkpoint's config.json says of its feed-forward blocks. A setting that is not understood is refused. */
#ifndef ACTPREC_MODEL_CHECKPOINT_CONFIG_H
#define ACTPREC_MODEL_CHECKPOINT_CONFIG_H

#include "base/json.h"
#include "model/checkpoint/types.h"

/* The proof's allowance for its own rounding holds for sums of at most MAX_WIDTH terms. */
enum { MAX_WIDTH = 1 << 20, LONGEST_CONFIG_NAME = 63 };

struct model_config {
    const struct model_type *type;
    char type_name[LONGEST_CONFIG_NAME + 1], activation[LONGEST_CONFIG_NAME + 1];
    size_t width, units, blocks[MAX_STACKS]; /* 0 where the file leaves it to the tensors */
    double epsilon;
    bool gated, biases, affine;
    bool custom_code; /* the checkpoint brings modelling code of its own */
};

bool model_config_parse(const json_t *json, struct model_config *config, struct error *error);

#endif
