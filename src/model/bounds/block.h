/* One feed-forward block in memory, with its normalisation folded into its first matrices. Its input is then a point t
 * of the unit ball: z = sqrt(width) t. docs/model-proof.md argues all that is computed from it. */
#ifndef ACTPREC_MODEL_BOUNDS_BLOCK_H
#define ACTPREC_MODEL_BOUNDS_BLOCK_H

#include "base/parallel.h"
#include "model/bounds/band_query.h"
#include "model/checkpoint/checkpoint.h"

/* A sum of 2 MAX_WIDTH products, in any order, is wrong by less than 2^-31 of the sum of their magnitudes. This is the
 * allowance for a few such sums in a row. */
#define ROUNDING 0x1p-28

/* For a sum of terms whose magnitudes add up to `mass`. */
static inline double rounded_up(double sum, double mass)
{
    return sum + ROUNDING * mass;
}

/* Before the activation, a unit is within `error` of centre + radius s, where s = direction . t is in [-1, 1]. */
struct unit {
    double centre, radius, error;
};

struct projection {
    struct matrix directions; /* a row for each unit, of length 1 or 0 */
    struct unit *units;
};

struct feed_forward {
    size_t width, units;
    bool centred, gated;
    bool has_centres; /* some bias feeds the units */
    double epsilon;
    double *gain, *shift; /* of the normalisation */
    struct projection pre, up;
    struct matrix out;
    double *out_bias;

    /* The bounds on the stages fill these. */
    struct activation_band activation;
    struct bounds *activations, *hidden; /* of each unit: f, and what enters the last matrix */

    size_t threads;
    struct progress *progress;
};

/* Room for any block of the checkpoint. */
struct feed_forward block_new(const struct model_config *config, size_t threads, struct progress *progress);
bool block_read(struct feed_forward *block, const struct checkpoint *checkpoint, size_t index, struct error *error);
void block_free(struct feed_forward *block);

static inline struct bounds unit_extent(struct unit unit)
{
    return (struct bounds){unit.centre - unit.radius - unit.error, unit.centre + unit.radius + unit.error};
}

#endif
