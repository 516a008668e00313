/* A checkpoint: its files, its settings and its network. No weight is read here. */
#ifndef ACTPREC_MODEL_CHECKPOINT_CHECKPOINT_H
#define ACTPREC_MODEL_CHECKPOINT_CHECKPOINT_H

#include "arrays/file.h"
#include "model/checkpoint/config.h"
#include "model/checkpoint/location.h"
#include "model/checkpoint/network.h"

struct checkpoint {
    struct model_location location;
    json_t *json;
    struct model_config config; /* with its width filled in */
    struct tensor_file file;
    struct network network;
    const char *prefix; /* such as "model." */
    bool *loaded;       /* for each tensor of the file, whether transformers loads it */
    struct words names; /* of the modules */
};

/* Close the checkpoint on failure too. */
bool checkpoint_open(const char *path, struct checkpoint *checkpoint, struct error *error);

/* For a checkpoint of which only `config` and `file` are filled in. */
bool checkpoint_find_network(struct checkpoint *checkpoint, struct error *error);

void checkpoint_close(struct checkpoint *checkpoint);

/* A module's name once transformers has loaded the class that config.json names. The caller frees it. */
char *checkpoint_loaded_name(const struct checkpoint *checkpoint, const char *module);

#endif
