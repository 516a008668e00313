#include "depth/dead_units.h"

#include <math.h>

enum { STEPS = 100000 };

static const double least_log_density = -745;

/* Of t = log(|w|^2 / gain), which is the log of a chi-square over its degrees of freedom; less a constant. */
static double log_density(double fan_in, double t)
{
    return fan_in / 2 * (t - expm1(t));
}

/* A t on the given side of the peak beyond which the density is too small for a double. */
static double reach(double fan_in, double side)
{
    double t = side / sqrt(fan_in);
    while (log_density(fan_in, t) > least_log_density)
        t *= 1.25;
    return t;
}

static double log_normal_below(double z)
{
    return z > 0 ? log1p(-erfc(z * M_SQRT1_2) / 2) : log(erfc(-z * M_SQRT1_2) / 2);
}

/* Given w, the inputs are independent and normal, with deviation |w|. The mean over |w| has a smooth integrand that
 * vanishes at both ends, where equal steps converge geometrically. */
double dead_unit_share(double gain, double bias, double fan_in, double samples)
{
    if (bias == 0)
        return exp2(-samples);
    const double lo = reach(fan_in, -1), hi = reach(fan_in, 1);
    double dead = 0, all = 0;
    for (int i = 0; i <= STEPS; i++) {
        const double t = lo + (hi - lo) * i / (double)STEPS, weight = exp(log_density(fan_in, t));
        dead += weight * exp(samples * log_normal_below(-bias / (sqrt(gain) * exp(t / 2))));
        all += weight;
    }
    return dead / all;
}
