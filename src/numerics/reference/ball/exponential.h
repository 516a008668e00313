/* The exponential of a ball, far beyond every format's range: a later factor may bring it back. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_EXPONENTIAL_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_EXPONENTIAL_H

#include "numerics/reference/ball/strip.h"

/* A real to within a relative error. */
struct rough_real {
    double value, error;
};

/* For 2 <= |a| <= 700. The value is NaN if the ball is wide. */
struct rough_real exponential_of(struct ball a);

#endif
