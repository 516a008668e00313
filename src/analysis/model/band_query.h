/* What a band says of its activation f on an interval: its extremes, and lines and parabolas that lie over it. */
#ifndef ACTPREC_ANALYSIS_MODEL_BAND_QUERY_H
#define ACTPREC_ANALYSIS_MODEL_BAND_QUERY_H

#include "analysis/model/band.h"
#include "analysis/model/matrix.h"

/* An upper bound on f is one on the positive side, and a lower bound is an upper bound on -f. */
enum side { SIDE_POSITIVE, SIDE_NEGATIVE, SIDE_COUNT };

static inline double sign_of(enum side side)
{
    return side == SIDE_POSITIVE ? 1 : -1;
}

struct extent {
    double lo, hi;
};

static inline double extent_magnitude(struct extent extent)
{
    return greater(extent.hi, -extent.lo);
}

static inline double extent_end(struct extent extent, enum side side)
{
    return side == SIDE_POSITIVE ? extent.hi : -extent.lo;
}

/* Every x and interval here must lie within the band's reach. */

const struct segment *band_segment(const struct band *band, double x);
struct extent band_extent(const struct band *band, struct extent inputs);
/* An input at which the band's middle is greatest on that side. */
double band_peak(const struct band *band, struct extent inputs, enum side side);

/* A point on or over the band of f, or of -f. */
struct anchor {
    enum side side;
    double x, height;
};

struct slopes {
    double left, right; /* -infinity where no input lies on that hand */
};

/* The least slopes with which height + slope |x - anchor| lies over that side of the band. */
struct slopes band_slopes(const struct band *band, struct extent inputs, struct anchor anchor);
/* The least q >= 0 with which height + slope (x - anchor) + q (x - anchor)^2 does. The anchor must be clear of it. */
double band_curvature(const struct band *band, struct extent inputs, struct anchor anchor, double slope);

#endif
