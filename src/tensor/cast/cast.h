/* The vector loops that scale and cast elements, and sum what that does to them. As with numerics/vector/lanes.h, one
 * source is compiled for each instruction set, and all give the same bits.
 *
 * A NaN stands for an element that is to be left out. */
#ifndef ACTPREC_TENSOR_CAST_CAST_H
#define ACTPREC_TENSOR_CAST_CAST_H

#include "tensor/storage.h"

/* Sums run in groups of this many lanes, so arrays of elements are padded with NaN to a whole group. */
enum { CAST_GROUP = 8, CAST_BATCH = 1024 };

static inline size_t cast_padded(size_t n)
{
    return (n + CAST_GROUP - 1) / CAST_GROUP * CAST_GROUP;
}

/* Under stochastic rounding these are expectations. The last three leave out the broken elements. */
enum cast_sum {
    SUM_SATURATED,
    SUM_LOST,
    SUM_BROKEN,
    SUM_LOST_MASS,
    SUM_MASS,   /* of |a| */
    SUM_EXCESS, /* of |q| - |a| */
    SUM_SQUARED_ERROR,
    CAST_SUMS
};

struct cast_sums {
    double of[CAST_SUMS];
};

/* Of the finite elements. */
struct moments {
    double lowest, highest; /* with 0 among them */
    double mass, squares;   /* the sums of |a| and of its square */
    uint64_t finite, nonzeros;
};

/* A scaling for each element of a batch. */
struct scalings {
    _Alignas(64) double unit[CAST_BATCH + CAST_GROUP]; /* a vector that straddles two lines of the cache is slow */
    float multiplier[CAST_BATCH + CAST_GROUP];
};

struct cast_batch {
    const float *values;
    const double *weights; /* how many times each counts; NULL for once */
    const struct scalings *scalings;
    size_t count;
    bool finite; /* no value is NaN */
};

/* A storage, as the loops want it. Pairs are for a positive and a negative value. */
struct cast_format {
    enum rounding rounding;
    bool stochastic;
    bool clamps; /* it only saturates, so that nothing is flushed or can break; and it is well within fp32 */
    bool rounds_away[2];
    double draws; /* how many values the random bits can take; 0 for no limit */
    double min_normal, max, least, relative_spacing;
    double overflow[2]; /* the magnitude that it becomes */
};

struct cast_format cast_format_for(const struct storage *storage);

struct cast_loops {
    /* Of the finite values. It reads no padding. */
    float (*largest_magnitude)(const float *values, size_t n);
    /* Turns infinities into NaN. */
    struct moments (*moments)(float *values, size_t n);
    /* It may write a group beyond `end`. */
    void (*fill)(struct scalings *scalings, size_t first, size_t end, struct scaling scaling);
    /* Adds a batch to the sums. */
    void (*cast)(const struct cast_format *format, const struct cast_batch *batch, struct cast_sums *sums);
};

/* For the instruction set that lanes_best chooses. */
const struct cast_loops *cast_loops_best(void);

void moments_add(struct moments *total, const struct moments *part);
void cast_sums_add(struct cast_sums *total, const struct cast_sums *part);

#endif
