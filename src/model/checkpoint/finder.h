/* Finds a checkpoint's tensors by name, checks their shapes, and keeps count of those that have been accounted for.
 *
 * After a failure the calls go on, and give parts with no tensors. A strange tensor often explains a missing one, and
 * can only be told once all the others have been claimed. */
#ifndef ACTPREC_MODEL_CHECKPOINT_FINDER_H
#define ACTPREC_MODEL_CHECKPOINT_FINDER_H

#include "model/checkpoint/checkpoint.h"

struct finder {
    struct checkpoint *checkpoint;
    const struct tensor **sorted; /* by name */
    struct error *error;
    bool failed;
};

struct finder finder_new(struct checkpoint *checkpoint, struct error *error);

/* Refuses any tensor that is left over, and frees the finder. Returns whether all went well. */
bool finder_finish(struct finder *finder);

/* These keep only the first failure. */
void finder_fail(struct finder *finder, const char *pattern, ...) PRINTF_LIKE(2, 3);
bool finder_flag(struct finder *finder, struct config_switch setting);
size_t finder_size(struct finder *finder, const char *key, size_t otherwise);

/* It lasts as long as the checkpoint. */
const char *finder_name(struct finder *finder, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* A module's weight, or a parameter of that name; NULL if there is neither. This claims nothing. */
const struct tensor *finder_weight(const struct finder *finder, const char *module);
const struct tensor *finder_bias(const struct finder *finder, const char *module);

/* The first of the space-separated names that has a weight, under the prefix or any part of it; or NULL. */
const char *finder_outer_module(struct finder *finder, const char *names);

void finder_claim(struct finder *finder, const struct tensor *tensor);

/* Claims every tensor in the module, whatever it is, and returns how many there are. */
size_t finder_claim_all(struct finder *finder, const char *module);

/* One more than the highest number that follows `start` in a tensor's name. */
size_t finder_count_numbered(const struct finder *finder, const char *start);

struct layer_shape {
    size_t outputs, inputs;
    size_t experts; /* along a first axis; 0 if it has none */
    bool transposed, biased;
    bool convolution; /* its inputs lie along several axes */
};

/* A size of 0 is taken from the tensor. With experts, it gives the first one's. */
struct stored_layer finder_layer(struct finder *finder, const char *module, struct layer_shape shape);

struct stored_norm finder_norm(struct finder *finder, const char *module, size_t width);

/* A tensor whose last axis has this length. */
struct slice finder_table(struct finder *finder, const char *module, size_t columns);

#endif
