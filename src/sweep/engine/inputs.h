/* The inputs of a sweep, numbered by position in increasing order, and what each of them weighs. They are either all
 * the values of a format under a distribution, or the distinct values of a user's data. */
#ifndef ACTPREC_SWEEP_ENGINE_INPUTS_H
#define ACTPREC_SWEEP_ENGINE_INPUTS_H

#include "numerics/format/values.h"
#include "numerics/stats/distribution.h"
#include "numerics/vector/lanes.h"

struct inputs {
    struct format format;
    struct distribution distribution;
    const struct histogram *histogram; /* NULL for a whole format */
    uint64_t count;
    double *values, *weights; /* for each position, where there are few enough to keep; else NULL */
};

struct inputs *inputs_new(const struct format *format, const struct distribution *distribution,
                          const struct histogram *histogram);
void inputs_free(struct inputs *inputs);
/* Whether they are a whole format with too many values to keep, such as fp32. */
bool inputs_are_dense(const struct inputs *inputs);
/* Whether they are kept, and each weighs as its negative does. */
bool inputs_are_symmetric(const struct inputs *inputs);
/* Rows can run only while `values` and `weights` are loaded, as they are in new inputs. Either call may be repeated. */
void inputs_load(struct inputs *inputs);
void inputs_unload(struct inputs *inputs);

double inputs_value(const struct inputs *inputs, uint64_t position);
/* How many positions have a value less than `limit`. */
uint64_t inputs_below(const struct inputs *inputs, double limit);
/* The positions with lo <= x <= hi; false if there are none. */
bool inputs_within(const struct inputs *inputs, double lo, double hi, struct span *span);
/* The positions that share this one's sign and exponent field. */
struct span inputs_binade(const struct inputs *inputs, uint64_t position);
/* Up to BLOCK values from `first` on, with the slack that the loops need; `buffer` is a lane array that may be used.
 * Unless the values are kept, they must lie in one binade and leave out -0. */
const double *inputs_block(const struct inputs *inputs, const struct lanes *lanes, uint64_t first, size_t n,
                           double *buffer);

/* How many inputs the positions stand for. */
uint64_t inputs_elements(const struct inputs *inputs, struct span span);
double inputs_mass(const struct inputs *inputs, struct span span);
/* The same with the distribution scaled by a factor. Not for data. */
double inputs_scaled_mass(const struct inputs *inputs, struct span span, double factor);
/* The share of the span's probability that comes from x > 0; the span crosses no binade. */
double inputs_positive_share(const struct inputs *inputs, struct span span);
/* The probability of a real input that overflows the input format, and so counts as its outermost value. 0 for data. */
double inputs_mass_beyond(const struct inputs *inputs);
double inputs_mass_beyond_end(const struct inputs *inputs, bool positive);
/* Whether the probability is above zero, even if too small for a double. */
bool inputs_reach(const struct inputs *inputs, struct span span);

/* The weight of each position, if all in the span weigh the same to 2e-4; else NaN. */
double inputs_even_weight(const struct inputs *inputs, struct span span);
/* The sum of weight times error over a block, good to 2e-4. */
double inputs_weigh(const struct inputs *inputs, const struct lanes *lanes, uint64_t first, const double *errors,
                    size_t n);

#endif
