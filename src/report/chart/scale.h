/* Where a value lies along an axis. Plots bin their data by it, and charts draw by it. */
#ifndef ACTPREC_REPORT_CHART_SCALE_H
#define ACTPREC_REPORT_CHART_SCALE_H

#include <stdbool.h>

struct point {
    double x, y;
};

enum scale_kind { SCALE_LINEAR, SCALE_LOG, SCALE_SIGNED_LOG };

enum { FOCUS_DECADES = 3 };

struct scale {
    enum scale_kind kind;
    double lo, hi;
    double linear_below; /* a signed-logarithmic scale is linear for smaller magnitudes */
    /* How many times narrower a decade is beyond 10^+-FOCUS_DECADES; 0 means 1. Activations bend near 1, which would
     * otherwise get a hundredth of an axis that spans fp32. */
    double squeeze;
};

/* 0 at lo and 1 at hi, for lo < hi. Zero on a logarithmic scale is at minus infinity. */
double scale_place(const struct scale *scale, double value);
double scale_value(const struct scale *scale, double place);
/* The same scale, longer at each end by that share of its length. One whose ends are equal gets some length. */
struct scale scale_padded(struct scale scale, double below, double above);
/* The same scale, squeezed if it reaches so far that the decades near 1 would be lost in it. */
struct scale scale_focused(struct scale scale);

#endif
