/* All that the HTML page shows of a sweep, beyond its rows. */
#ifndef ACTPREC_SWEEP_PLOT_PAGE_H
#define ACTPREC_SWEEP_PLOT_PAGE_H

#include "sweep/plot/bins.h"
#include "sweep/plot/loss_curves.h"

struct sweep_plots {
    struct plot_bins *bins;         /* for each row */
    struct saturation *saturations; /* for each function */
};

/* The rows have run, after bins_prepare. */
struct sweep_plots sweep_plots_of(const struct sweep *sweep);
void sweep_plots_free(const struct sweep *sweep, struct sweep_plots *plots);

#endif
