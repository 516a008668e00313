/* A row's figures in bins along the x axis of a plot. Every input is in a bin, so no outlier is missed. */
#ifndef ACTPREC_ANALYSIS_PLOT_BINS_H
#define ACTPREC_ANALYSIS_PLOT_BINS_H

#include "analysis/plot/scale.h"
#include "analysis/sweep/sweep.h"

enum { PLOT_BINS = 320 };

/* Linear for a narrow --range, and otherwise signed-logarithmic from the row's first input to its last. */
struct scale row_x_scale(const struct sweep *sweep, const struct row *row);

/* Call before the row runs. A row with several inputs gets a map instead of bins, unless it is sampled. */
void bins_prepare(const struct sweep *sweep, struct row *row);
/* Those that hold an input, in order. If there are at most PLOT_BINS inputs, each has its own. The caller frees them.
 */
struct band *bins_of(const struct sweep *sweep, const struct row *row, size_t *count);

#endif
