/* A row's results, kept so that they can be weighed under one normal distribution after another.
 *
 * Inputs of up to 15 bits of precision are kept singly. Wider ones are all run too, but neighbours within 2^-14 of each
 * other are pooled, and up to 2^-11 where y^2 changes by under 0.2%. Under a density that is smooth on that scale, the
 * error is of second order: a few millionths of the mean square. */
#ifndef ACTPREC_DEPTH_PROFILE_H
#define ACTPREC_DEPTH_PROFILE_H

#include "sweep/sweep.h"

/* What one layer makes of its inputs. */
struct depth_layer {
    double sigma;
    double mean_square; /* over the finite y; NaN if there are none */
    double zero_probability, overflow_probability;
    double nonfinite_probability;      /* y is infinite or NaN, or the function has no value */
    double input_overflow_probability; /* x itself is beyond the input format, and counts as its outermost value */
};

struct profile;

struct profile *profile_new(const struct sweep *sweep, const struct row_spec *spec);
void profile_free(struct profile *profile);

/* For inputs that are normal; sigma may be 0. */
struct depth_layer profile_weigh(struct profile *profile, double mean, double sigma);

#endif
