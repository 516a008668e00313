/* A row's figures in bins along the x axis of a plot. Every input is in a bin, so no outlier is missed. */
#ifndef ACTPREC_SWEEP_PLOT_BINS_H
#define ACTPREC_SWEEP_PLOT_BINS_H

#include "report/chart/scale.h"
#include "sweep/sweep.h"

enum { PLOT_BINS = 320 };

struct plot_bins {
    struct scale x;
    bool zoomed;        /* to the faults of its group, so that it leaves out some inputs */
    struct bands bands; /* those that hold an input, in order; with at most PLOT_BINS inputs, each has its own */
};

/* Linear for a narrow --range, and otherwise signed-logarithmic from the row's first input to its last. */
struct scale row_x_scale(const struct sweep *sweep, const struct row_spec *spec);

/* Call before the rows run. A row with several inputs gets a map instead of bins, unless it is sampled. */
void bins_prepare(struct sweep *sweep);
/* The bins of each of the sweep's rows. */
struct plot_bins *bins_of(const struct sweep *sweep);
/* The same for a sweep that has run with bands by binade alone. Bins would have changed the order of its sums, so small
 * emulated rows are run again for them, and the others keep their binades. */
struct plot_bins *bins_measure(struct sweep *sweep);
/* Where a group's faults lie close together, runs those inputs again, and gives its rows their bins instead. */
void bins_zoom(struct sweep *sweep, struct plot_bins *bins);
void bins_free(const struct sweep *sweep, struct plot_bins *bins);

#endif
