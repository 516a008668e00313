/* A tensor as values with counts, which is all that figures under one scale need. */
#ifndef ACTPREC_TENSOR_BINS_H
#define ACTPREC_TENSOR_BINS_H

#include "tensor/cast/cast.h"

enum { LEAST_MAGNITUDE_EXPONENT = -149, MAGNITUDE_BINADES = 128 - LEAST_MAGNITUDE_EXPONENT };

/* Finite values, in any order. A zeroed list is empty. */
struct bins {
    struct bin {
        float value;
        double count;
    } * items;
    size_t count;
};

struct moments bins_moments(const struct bins *bins);
struct cast_sums bins_cast(const struct bins *bins, const struct storage *storage, struct scaling scaling);
/* How many non-zeros each binade holds, from the least. The caller frees it. */
double *bins_by_binade(const struct bins *bins);

/* Counts elements by their value rounded to odd at 8 bits, which leaves each on its side of every power of two. One
 * counter belongs to one thread. */
struct bin_counter;

struct bin_counter *bin_counter_new(void);
/* NaNs and zeros are not counted. */
void bin_counter_add(struct bin_counter *counter, const float *values, size_t n);
/* Each of these two leaves `counter` empty. */
void bin_counter_merge(struct bin_counter *counter, struct bin_counter *into);
struct bins bin_counter_take(struct bin_counter *counter);

#endif
