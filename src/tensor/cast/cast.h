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

enum { ROUGH_TERMS = 4 };
#define LEAST_WEIGHT_SHARE 0x1p-30F

/* Estimates the size, which is |a| after scaling, on one cell of floats, as a polynomial in their offset, which runs
 * from 0 to below 1. It gives -0 where a is zero. Anything else that is not positive decides nothing, so nor does a
 * cell of zeros. */
struct rough_cell {
    float coefficient[ROUGH_TERMS];
};

struct rough_batch {
    _Alignas(64) float sizes[CAST_BATCH];
    int32_t doubts[CAST_BATCH]; /* negative where a size decides nothing or is near a tie */
};

enum rough_sum { ROUGH_MASS, ROUGH_SQUARES, ROUGH_EXCESS, ROUGH_SQUARED_ERROR, ROUGH_LOST_MASS, ROUGH_SUMS };

/* Of a batch's sizes. */
struct rough_sums {
    double of[ROUGH_SUMS];
    float largest;
    size_t nonzeros, lost;
    bool in_doubt;
};

struct cast_loops {
    /* Of the finite values. It reads no padding. */
    float (*largest_magnitude)(const float *values, size_t n);
    /* Turns infinities into NaN. */
    struct moments (*moments)(float *values, size_t n);
    /* It may write a group beyond `end`. */
    void (*fill)(struct scalings *scalings, size_t first, size_t end, struct scaling scaling);
    /* Adds a batch to the sums. */
    void (*cast)(const struct cast_format *format, const struct cast_batch *batch, struct cast_sums *sums);
    /* These three are for CAST_BATCH elements. */
    void (*estimate_sizes)(const struct rough_cell *cells, const float *x, float *sizes);
    /* Multiplies each by its weight's share of the limit, which is a power of two. A size then decides nothing unless
     * that is 0, or from LEAST_WEIGHT_SHARE to 1. */
    void (*weigh_sizes)(const float *weights, float limit, float *sizes);
    /* A size is near a tie within `margin` times the spacing. */
    struct rough_sums (*cast_sizes)(const struct cast_format *format, float margin, struct rough_batch *batch);
};

/* For the instruction set that lanes_best chooses. */
const struct cast_loops *cast_loops_best(void);

void moments_add(struct moments *total, const struct moments *part);
void cast_sums_add(struct cast_sums *total, const struct cast_sums *part);

#endif
