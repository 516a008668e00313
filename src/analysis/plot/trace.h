/* A row's results and its exact function at enough points to draw them. The row need not have run. */
#ifndef ACTPREC_ANALYSIS_PLOT_TRACE_H
#define ACTPREC_ANALYSIS_PLOT_TRACE_H

#include "analysis/plot/scale.h"
#include "analysis/sweep/sweep.h"

enum { TRACE_POINTS = 640 };

struct trace {
    bool complete; /* it has every input, rather than some that are spread along the scale */
    size_t count;
    struct step_point {
        double x, y;
        unsigned classes; /* a bit for each */
    } computed[TRACE_POINTS];
    struct point exact[TRACE_POINTS]; /* y is NaN where there is no value */
};

/* For a row of one input. */
bool trace_row(const struct sweep *sweep, const struct row *row, const struct scale *scale, struct trace *trace,
               struct error *error);

#endif
