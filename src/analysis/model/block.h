/* One feed-forward block in memory, with its normalisation folded into its first matrices. Its input is then a point t
 * of the unit ball: z = sqrt(width) t. docs/model-proof.md argues all that is computed from it. */
#ifndef ACTPREC_ANALYSIS_MODEL_BLOCK_H
#define ACTPREC_ANALYSIS_MODEL_BLOCK_H

#include "analysis/model/band_query.h"
#include "base/parallel.h"
#include "model/checkpoint.h"

/* A sum of 2 MAX_WIDTH products, in any order, is wrong by less than 2^-31 of the sum of their magnitudes. This is the
 * allowance for a few such sums in a row. */
#define ROUNDING 0x1p-28

/* The tests build with a factor below 1, to see that they would notice. */
#ifndef BOUND_FACTOR
#define BOUND_FACTOR 1
#endif

/* For a sum of terms whose magnitudes add up to `mass`. */
static inline double rounded_up(double sum, double mass)
{
    return sum + (ROUNDING + (BOUND_FACTOR - 1)) * mass;
}

/* Before the activation, a unit is within `error` of centre + radius s, where s = direction . t is in [-1, 1]. */
struct unit {
    double centre, radius, error;
};

struct projection {
    struct matrix directions; /* a row for each unit, of length 1 or 0 */
    struct unit *units;
};

struct block {
    size_t width, units;
    bool centred, gated;
    bool has_centres; /* some bias feeds the units */
    double epsilon;
    double *gain, *shift; /* of the normalisation */
    struct projection pre, up;
    struct matrix out;
    double *out_bias;

    /* The bounds on the stages fill these. */
    struct band activation;
    struct extent *activations, *hidden; /* of each unit: f, and what enters the last matrix */

    size_t threads;
    struct progress *progress;
};

/* Room for any block of the checkpoint. */
struct block block_new(const struct model_config *config, size_t threads, struct progress *progress);
bool block_read(struct block *block, const struct checkpoint *checkpoint, size_t index, struct error *error);
void block_free(struct block *block);

static inline struct extent unit_extent(struct unit unit)
{
    return (struct extent){unit.centre - unit.radius - unit.error, unit.centre + unit.radius + unit.error};
}

#endif
