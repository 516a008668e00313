/* What a checkpoint's config.json says of its network. A setting that is not understood is refused. */
#ifndef ACTPREC_MODEL_CHECKPOINT_CONFIG_H
#define ACTPREC_MODEL_CHECKPOINT_CONFIG_H

#include "base/json.h"
#include "model/checkpoint/types.h"

/* The proof's allowance for its own rounding holds for sums of at most MAX_WIDTH terms. */
enum { MAX_WIDTH = 1 << 20, LONGEST_CONFIG_NAME = 63 };

/* Ends the refusal of a model that is valid, but not understood. */
#define OTHER_WAYS "In Python, actprec.watch and actprec.trial take any model"

struct model_config {
    const struct model_type *type;
    json_t *json, *settings; /* the whole file, and the object in it that describes the text's network; borrowed */
    char type_name[LONGEST_CONFIG_NAME + 1], activation[LONGEST_CONFIG_NAME + 1];
    size_t width; /* 0 where the file leaves it to the tensors */
    double epsilon;
    bool gated; /* only where config.json chooses it */
    bool bare_norms, head_norms, tied, parallel, scaled_embedding, scaled_head;
    double rotation_factor; /* by which it can lengthen q and k */
    double score_factor;    /* 1, unless the scores are scaled up */
    size_t experts_at_once;
    double routing_factor;    /* the most that the routing weights add up to */
    const char *architecture; /* the class that it names; NULL if it names none */
    bool custom_code;         /* the checkpoint brings modelling code of its own */
};

bool model_config_parse(json_t *json, struct model_config *config, struct error *error);

/* Leaves the size as it was if there is no such setting. */
bool config_size(const struct model_config *config, const char *key, size_t *size, struct error *error);
bool config_flag(const struct model_config *config, struct config_switch setting, bool *flag, struct error *error);

/* What kind of layer a block is: M for Mamba, E for experts, * for attention alone, G for gated, X for one with
 * cross-attention, and - for any other; 0 past the end of a list of them. */
char config_layer_letter(const struct model_config *config, size_t block);

/* How many blocks such a list has; 0 if there is no list. */
size_t config_listed_layers(const struct model_config *config);

/* Whether the class has a head, and whether that predicts tokens. With no class named, both may be so. */
bool config_has_head(const struct model_config *config);
bool config_predicts_tokens(const struct model_config *config);

#endif
