/* The files of a checkpoint, from a folder, a file in it, or a name in Hugging Face's cache. */
#ifndef ACTPREC_MODEL_CHECKPOINT_LOCATION_H
#define ACTPREC_MODEL_CHECKPOINT_LOCATION_H

#include "base/error.h"

struct model_location {
    char *folder, *config;
    char *weights; /* a safetensors file, or the index of its shards */
};

/* Free the location on failure too. */
bool model_locate(const char *path, struct model_location *location, struct error *error);
void model_location_free(struct model_location *location);

#endif
