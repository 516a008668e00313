/* Two allowances for rounding: for that of this program, and for that of the model when it runs in 16 bits.
 * docs/internals/model-proof.md argues both. */
#ifndef ACTPREC_MODEL_BOUNDS_ALLOWANCE_H
#define ACTPREC_MODEL_BOUNDS_ALLOWANCE_H

#include "base/bounds.h"
#include "model/bounds/band_query.h"

#include <math.h>

/* A sum of 2 MAX_WIDTH products of doubles, in any order, is wrong by less than 2^-31 of the sum of their magnitudes.
 * This is the allowance for a few such sums in a row. */
#define ROUNDING 0x1p-28

/* For a sum of terms whose magnitudes add up to `mass`. */
static inline double rounded_up(double sum, double mass)
{
    return sum + ROUNDING * mass;
}

/* What a sum of products in fp32 can be wrong by, as a share of the sum of their magnitudes. */
static inline double float_sum_error(size_t terms)
{
    return 0x1.2p-24 * (double)(terms + 2);
}

/* Storing x in the model's format moves it by at most unit (|x| + floor). Zeroed, it stands for no rounding. */
struct storing {
    double unit, floor;
    double coarsest; /* the largest unit of any format that a verdict will be asked for */
};

/* The relative error of so many roundings in a row. */
static inline double roundings(double unit, double count)
{
    return expm1(count * log1p(unit));
}

/* A proved bound on a stage's magnitude: in exact arithmetic, and with its sublayer rounded. */
struct stage_bound {
    double exact, rounded;
};

static inline struct stage_bound greater_bound(struct stage_bound a, struct stage_bound b)
{
    return (struct stage_bound){greater(a.exact, b.exact), greater(a.rounded, b.rounded)};
}

/* One channel of a sum: its exact values, and how far rounding can take it from them. */
struct channel {
    struct bounds values;
    double drift;
};

static inline struct stage_bound channel_bound(struct channel channel)
{
    const double magnitude =
        rounded_up(bounds_magnitude(channel.values), fabs(channel.values.lo) + fabs(channel.values.hi));
    return (struct stage_bound){magnitude, magnitude + channel.drift};
}

static inline struct channel channel_hull(struct channel a, struct channel b)
{
    return (struct channel){{lesser(a.values.lo, b.values.lo), greater(a.values.hi, b.values.hi)},
                            greater(a.drift, b.drift)};
}

static inline struct channel channel_sum(struct channel a, struct channel b)
{
    const double mass = bounds_magnitude(a.values) + bounds_magnitude(b.values);
    return (struct channel){
        {-rounded_up(-a.values.lo - b.values.lo, mass), rounded_up(a.values.hi + b.values.hi, mass)},
        a.drift + b.drift};
}

static inline struct stage_bound channels_bound(const struct channel *channels, size_t count)
{
    struct stage_bound bound = {0};
    for (size_t i = 0; i < count; i++)
        bound = greater_bound(bound, channel_bound(channels[i]));
    return bound;
}

/* The same for a layer's results, whose sums may be stored before their biases are added. */
static inline struct stage_bound biased_channels_bound(const struct channel *channels, const double *biases,
                                                       size_t count)
{
    struct stage_bound bound = channels_bound(channels, count);
    for (size_t i = 0; i < count; i++) {
        const struct channel unbiased = channel_sum(channels[i], (struct channel){{-biases[i], -biases[i]}, 0});
        bound.rounded = greater(bound.rounded, channel_bound(unbiased).rounded);
    }
    return bound;
}

#endif
