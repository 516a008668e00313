/* What a band says of its activation f on an interval: its extremes, and lines and parabolas that lie over it. */
#ifndef ACTPREC_MODEL_BOUNDS_BAND_QUERY_H
#define ACTPREC_MODEL_BOUNDS_BAND_QUERY_H

#include "base/bounds.h"
#include "model/bounds/band.h"
#include "model/bounds/matrix.h"

/* An upper bound on f is one on the positive side, and a lower bound is an upper bound on -f. */
enum side { SIDE_POSITIVE, SIDE_NEGATIVE, SIDE_COUNT };

static inline double sign_of(enum side side)
{
    return side == SIDE_POSITIVE ? 1 : -1;
}

static inline double bounds_magnitude(struct bounds extent)
{
    return greater(extent.hi, -extent.lo);
}

static inline double extent_end(struct bounds extent, enum side side)
{
    return side == SIDE_POSITIVE ? extent.hi : -extent.lo;
}

/* Every x and interval here must lie within the band's reach. */

const struct band_segment *band_segment(const struct activation_band *band, double x);
struct bounds band_extent(const struct activation_band *band, struct bounds inputs);
/* Between two inputs of the interval, f changes by at most `slope` times their distance, plus `jumps`. */
struct band_change {
    struct bounds values;
    double slope, jumps;
};

struct band_change band_change(const struct activation_band *band, struct bounds inputs);

/* An input at which the band's middle is greatest on that side. */
double band_peak(const struct activation_band *band, struct bounds inputs, enum side side);

/* A point on or over the band of f, or of -f. */
struct anchor {
    enum side side;
    double x, height;
};

struct slopes {
    double left, right; /* -infinity where no input lies on that hand */
};

/* The least slopes with which height + slope |x - anchor| lies over that side of the band. */
struct slopes band_slopes(const struct activation_band *band, struct bounds inputs, struct anchor anchor);
/* The least q >= 0 with which height + slope (x - anchor) + q (x - anchor)^2 does. The anchor must be clear of it. */
double band_curvature(const struct activation_band *band, struct bounds inputs, struct anchor anchor, double slope);

#endif
