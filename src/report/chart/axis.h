/* The ends of a panel's axes, and their ticks. */
#ifndef ACTPREC_REPORT_CHART_AXIS_H
#define ACTPREC_REPORT_CHART_AXIS_H

#include "report/chart/chart.h"

enum { MAX_TICKS = 40 };

struct tick {
    double place;
    char plain[40], typeset[40]; /* "1e-6", and the same in gnuplot's markup */
    double width;                /* of the typeset label, in characters */
};

struct ticks {
    struct tick items[MAX_TICKS];
    size_t count;
};

/* The scale along x or y, with ends that differ. */
struct scale panel_scale(const struct panel *panel, enum rule_direction along);

/* Round values whose labels do not touch. `room` is the axis's length: in characters along x, in lines along y. */
struct ticks axis_ticks(const struct scale *scale, bool whole, enum rule_direction along, double room);

#endif
