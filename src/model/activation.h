/* The activation of a checkpoint's blocks: its own, or the one that replaces it. */
#ifndef ACTPREC_MODEL_ACTIVATION_H
#define ACTPREC_MODEL_ACTIVATION_H

#include "model/checkpoint/config.h"
#include "numerics/catalog/function.h"

/* `replacement` is as --fn takes it, or NULL. The result is a function of x alone. Free it on failure too. */
bool choose_activation(const struct model_config *config, bool gated, const char *replacement,
                       struct function *function, struct error *error);

/* The n for which the model's own activation has f(t x) = t^n f(x) whenever t > 0; 0 if there is none. */
int activation_degree(const struct model_config *config);

#endif
