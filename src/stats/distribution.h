/* Distributions of the inputs, and the probability of an interval under one. */
#ifndef ACTPREC_STATS_DISTRIBUTION_H
#define ACTPREC_STATS_DISTRIBUTION_H

#include "base/error.h"

enum distribution_kind { DIST_NORMAL, DIST_LAPLACE, DIST_UNIFORM, DIST_STUDENT, DIST_LOGNORMAL };

struct distribution {
    enum distribution_kind kind;
    char name[128];         /* canonical, with its parameters */
    double location, scale; /* of log x for lognormal; for uniform, the two ends */
    double freedom, log_beta;
};

bool distribution_parse(const char *text, struct distribution *distribution, struct error *error);
struct distribution distribution_normal(double mean, double deviation);

/* P(lo < X < hi), good to about 1e-9 of itself down to 1e-300, however narrow the interval. */
double distribution_mass(const struct distribution *distribution, double lo, double hi);
/* Whether the interval has any probability at all, even too little for a double. */
bool distribution_reaches(const struct distribution *distribution, double lo, double hi);

/* The figure by which people size the distribution, and its name: sigma for a normal one. It grows with the inputs. */
double distribution_size(const struct distribution *distribution);
const char *distribution_size_name(const struct distribution *distribution);

#endif
