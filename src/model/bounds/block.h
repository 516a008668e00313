/* One feed-forward block in memory, with its normalisation folded into its first matrices. */
#ifndef ACTPREC_MODEL_BOUNDS_BLOCK_H
#define ACTPREC_MODEL_BOUNDS_BLOCK_H

#include "arrays/file.h"
#include "base/parallel.h"
#include "model/bounds/norm.h"

struct projection {
    struct matrix32 directions; /* a row for each unit, of length just under 1, or 0 */
    struct unit *units;
};

/* Zeroed but for its last three members, it is empty. */
struct feed_forward {
    size_t width, units;
    const struct normalisation *norm; /* borrowed */
    bool gated;
    bool has_centres; /* some bias feeds the units */
    struct projection pre, up;
    struct matrix32 out;
    double *out_bias;

    /* The bounds on the stages fill these. */
    struct activation_band activation;
    struct bounds *activations, *hidden; /* of each unit: f, and what enters the last matrix */
    double *hidden_drift;                /* how far the model's rounding can move that */

    bool clamped; /* as CLAMPED_UNIT_LIMIT says */
    size_t threads;
    struct progress *progress;
};

/* Replaces the weights that it holds. `file` is the one that they are in, or NULL. */
void block_read(struct feed_forward *block, const struct normalisation *norm, const struct stored_expert *expert,
                const struct tensor_file *file);
void block_free(struct feed_forward *block);

/* What the activation is multiplied by. It rises with u, and never faster. */
static inline double gate_factor(const struct feed_forward *block, double u)
{
    return block->clamped ? lesser(greater(u, -CLAMPED_UNIT_LIMIT), CLAMPED_UNIT_LIMIT) + 1 : u;
}

#endif
