/* A checkpoint's feed-forward blocks, as tensors whose names and shapes have been checked. No weight is read here. */
#ifndef ACTPREC_MODEL_CHECKPOINT_CHECKPOINT_H
#define ACTPREC_MODEL_CHECKPOINT_CHECKPOINT_H

#include "arrays/file.h"
#include "model/checkpoint/config.h"
#include "model/checkpoint/location.h"

enum layer { LAYER_NORM, LAYER_PRE, LAYER_UP, LAYER_OUT, LAYER_COUNT };

struct stored_layer {
    char *module;                       /* NULL for the `up` of a block with no gate */
    const struct tensor *weight, *bias; /* NULL where the model has none */
    size_t first_row;                   /* of a fused matrix */
};

struct stored_block {
    char *module;
    struct stored_layer layers[LAYER_COUNT];
};

struct checkpoint {
    struct model_location location;
    struct model_config config; /* with its width and units filled in */
    struct tensor_file file;
    struct stored_block *blocks; /* the encoder's, then the decoder's */
    size_t block_count;
};

/* Close the checkpoint on failure too. */
bool checkpoint_open(const char *path, struct checkpoint *checkpoint, struct error *error);
/* For a checkpoint of which only `config` and `file` are filled in. */
bool checkpoint_find_blocks(struct checkpoint *checkpoint, struct error *error);
void checkpoint_close(struct checkpoint *checkpoint);

#endif
