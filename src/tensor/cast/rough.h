/* A shortcut for a large tensor under one scale and a coarse format. Its activations are estimated, which is enough to
 * tell what nearly every one is stored as. Counts stay exact, and the relative error and the lost mass are good to
 * 1e-4; docs/internals/shortcuts.md argues it. One caster belongs to one thread and one tensor. */
#ifndef ACTPREC_TENSOR_CAST_ROUGH_H
#define ACTPREC_TENSOR_CAST_ROUGH_H

#include "tensor/cast/quantizer.h"

/* Beyond these, correctly rounded values are the quicker way. */
enum { MOST_ROUGH_STORAGES = 3, FEWEST_ROUGH_ELEMENTS = 1 << 22 };

struct rough_plan {
    const struct quantizer *quantizers; /* which are prepared */
    size_t count;
    float amax;         /* 0 if it is not yet known */
    float weight_limit; /* 0 if there are no weights */
};

/* From a sample of a tensor's weights, or NULL. Those above the limit, or far below it, merely take longer. */
float rough_weight_limit(const float *weights, size_t n);
bool rough_suits(const struct rough_plan *plan);

struct rough_caster;

/* For an activator that has cells. */
struct rough_caster *rough_caster_new(const struct rough_plan *plan, struct quantizer_state *states,
                                      struct activator *activator);
void rough_caster_free(struct rough_caster *caster);

/* Adds CAST_BATCH elements to the moments, and to each storage's sums. False, with nothing added, if estimates do not
 * settle them. That depends on the elements alone, and not on what the caster has seen before. */
bool rough_cast(struct rough_caster *caster, struct weighted_inputs inputs, struct moments *moments,
                struct cast_sums *sums);

#endif
