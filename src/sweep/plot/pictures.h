/* Which of a sweep's pictures a job shows, and the work that they need. */
#ifndef ACTPREC_SWEEP_PLOT_PICTURES_H
#define ACTPREC_SWEEP_PLOT_PICTURES_H

#include "options/command.h"
#include "sweep/plot/plot.h"

/* Start it zeroed, and free it whatever happens. */
struct sweep_pictures {
    enum plot_kind kind;    /* of the one that --plot, or the command plot, draws */
    bool binned;            /* the rows are cut into bins as they run */
    struct plot_bins *bins; /* for each row, if anything shows the errors */
};

bool read_plot_kind(const struct job *job, enum plot_kind *kind, struct error *error);
/* Before the long run, and after the gate has laid out what it needs. `may_cut` is false for rows that come from parts.
 */
bool pictures_prepare(struct sweep_pictures *pictures, const struct job *job, struct sweep *sweep, bool may_cut,
                      struct error *error);
/* Once the rows have run, or for a picture alone, once they are prepared. */
bool pictures_add(struct sweep_pictures *pictures, struct job *job, struct sweep *sweep, struct error *error);
void pictures_free(struct sweep_pictures *pictures, const struct sweep *sweep);

/* One function's charts on a page. */
void add_charts(struct report *report, const struct subject *subject, const struct plot_bins *bins);

#endif
