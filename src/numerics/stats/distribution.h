/* Distributions of the inputs, and the probability of an interval under one. */
#ifndef ACTPREC_NUMERICS_STATS_DISTRIBUTION_H
#define ACTPREC_NUMERICS_STATS_DISTRIBUTION_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Distinct values of one format in increasing order, -0 before +0, and how often each occurs. */
struct histogram {
    size_t count;
    const float *values;
    const uint64_t *before; /* count + 1 entries: how many elements come before each value */
    uint64_t nonfinite;     /* elements that are left out */
    uint64_t clipped[2];    /* the negative and the positive ones that overflow the format, and stand as its ends */
};

enum distribution_kind { DIST_NORMAL, DIST_LAPLACE, DIST_UNIFORM, DIST_STUDENT, DIST_LOGNORMAL, DIST_DATA };

struct distribution {
    enum distribution_kind kind;
    char name[128];         /* canonical, with its parameters */
    double location, scale; /* of log x for lognormal; for uniform, the two ends */
    double freedom, log_beta;
    const float *values;    /* of data: distinct and in order, */
    const uint64_t *before; /* and how many elements come before each, and before the end */
    size_t count;
};

bool distribution_parse(const char *text, struct distribution *distribution, struct error *error);
struct distribution distribution_normal(double mean, double deviation);

/* The elements of data, times `scale`. Zeros stay zero at every scale, so they lie in no interval. All is borrowed. */
struct distribution distribution_of_data(const float *values, const uint64_t *before, size_t count);
/* The same distribution, `factor` times as wide about its centre. It keeps its name. */
struct distribution distribution_widened(const struct distribution *distribution, double factor);
/* The mean, or for lognormal the median; zero for data. */
double distribution_centre(const struct distribution *distribution);
/* Whether large values are far rarer than among real activations. */
bool distribution_has_light_tails(const struct distribution *distribution);

/* P(lo < X < hi), good to about 1e-9 of itself down to 1e-300, however narrow the interval. */
double distribution_mass(const struct distribution *distribution, double lo, double hi);
/* Whether the interval has any probability at all, even too little for a double. */
bool distribution_reaches(const struct distribution *distribution, double lo, double hi);

/* The figure by which people give the distribution's width, and its name: sigma for a normal one. */
double distribution_size(const struct distribution *distribution);
const char *distribution_size_name(const struct distribution *distribution);

#endif
