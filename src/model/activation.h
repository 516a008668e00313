/* The activation of a checkpoint's blocks: its own, or the one that replaces it. */
#ifndef ACTPREC_MODEL_ACTIVATION_H
#define ACTPREC_MODEL_ACTIVATION_H

#include "model/checkpoint/config.h"
#include "numerics/catalog/function.h"

/* `replacement` is as --fn takes it, or NULL. The result is a function of x alone. Free it on failure too. */
bool choose_activation(const struct model_config *config, const char *replacement, struct function *function,
                       struct error *error);

#endif
