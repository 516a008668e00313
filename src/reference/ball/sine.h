/* The sine and cosine of a ball of any size, which no polynomial pieces could follow. */
#ifndef ACTPREC_REFERENCE_BALL_SINE_H
#define ACTPREC_REFERENCE_BALL_SINE_H

#include "reference/ball/strip.h"

enum { SINE_LEAST_EXPONENT = -12 };

/* Sets those lanes of `out`, for `settle` to finish. A head below 2^SINE_LEAST_EXPONENT gives no result. */
void sine_of_lanes(enum op sin_or_cos, const struct ball_strip *a, lane_set lanes, struct ball_strip *out);

#endif
