/* A row's results and its exact function at enough points to draw them. The row need not have run. */
#ifndef ACTPREC_SWEEP_PLOT_TRACE_H
#define ACTPREC_SWEEP_PLOT_TRACE_H

#include "report/chart/scale.h"
#include "sweep/sweep.h"

enum { TRACE_POINTS = 640 };

struct trace {
    struct scale x;
    bool complete; /* it has every input, rather than some that are spread along the scale */
    size_t count;
    struct step_point {
        double x, y;
        unsigned classes; /* a bit for each */
    } computed[TRACE_POINTS];
    struct point exact[TRACE_POINTS]; /* y is NaN where there is no value */
};

/* Fills in a trace for each of the sweep's rows, which have one input. With several functions, only the lead of each
 * group is traced, or the picture would be a tangle. */
bool sweep_trace(const struct sweep *sweep, struct trace *traces, struct error *error);

#endif
