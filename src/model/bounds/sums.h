/* Sums over a block's units, weighted by its last matrix, for all outputs at once.
 *
 * An output is a channel with a sign: number k < width is channel k, and width + k is its negative. An upper bound on
 * every output is a bound on the magnitude of `out`. */
#ifndef ACTPREC_MODEL_BOUNDS_SUMS_H
#define ACTPREC_MODEL_BOUNDS_SUMS_H

#include "model/bounds/block.h"

/* If unit j enters an output times W, its weight is |W| times its factor for the side that W is on. The two sides may
 * be one array. */
struct weighting {
    double *factors[SIDE_COUNT];
};

static inline size_t output_count(const struct feed_forward *block)
{
    return SIDE_COUNT * block->width;
}

static inline size_t output_channel(const struct feed_forward *block, size_t output)
{
    return output < block->width ? output : output - block->width;
}

static inline double output_sign(const struct feed_forward *block, size_t output)
{
    return output < block->width ? 1 : -1;
}

/* Of zeros. */
struct weighting weighting_new(const struct feed_forward *block);
void weighting_free(struct weighting weighting);
/* One output's weights w for some of the units. */
void weigh_units(const struct feed_forward *block, struct weighting weighting, size_t output, struct matrix_panel units,
                 double *weights);

/* Each of these returns a figure for each output, which the caller frees. */

/* At least the sum of w; and at least that plus the output's bias. */
double *weight_sums(const struct feed_forward *block, struct weighting weighting);
double *biased_sums(const struct feed_forward *block, struct weighting weighting);
/* At least the length of the sum of w times the directions of `pre`. */
double *linear_sums(const struct feed_forward *block, struct weighting weighting);

enum overlap { OVERLAP_ABSOLUTE, OVERLAP_SQUARED };

/* For w >= 0, the root of the sum of w_i w_j |G_ij|, or of w_i w_j G_ij^2, where G holds the directions' inner
 * products. These are at least the sums of w |s|, and of w s^2, anywhere in the ball. */
double *pair_sums(const struct feed_forward *block, struct matrix32 directions, struct weighting weighting,
                  enum overlap overlap);
/* How far one such call advances the block's progress. */
size_t pair_sum_steps(size_t units);

#endif
