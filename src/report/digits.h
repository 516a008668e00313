/* Figures as people read them. */
#ifndef ACTPREC_REPORT_DIGITS_H
#define ACTPREC_REPORT_DIGITS_H

#include "base/number.h"

/* "51.3%", "0.87%" or "2.1e-9"; "< 1e-300" if it is `possible` but too small for a double. */
struct digits digits_probability(double probability, bool possible);
/* An error in ULP, rounded up from 0.5 if it is above it; "-" for NaN. */
struct digits digits_ulp(double ulps);
/* "2^-3"; "any" for an infinity. */
struct digits digits_power_of_two(double power);

/* The ending of a noun, for this many. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
