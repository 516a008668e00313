/* A sweep's pictures. Each call adds panels to a chart and sets its note. */
#ifndef ACTPREC_OUTPUT_PLOT_PLOT_H
#define ACTPREC_OUTPUT_PLOT_PLOT_H

#include "analysis/sweep/sweep.h"
#include "output/chart/chart.h"
#include "output/sweep/phrases.h"

/* What is drawn: some of a sweep's functions. */
struct subject {
    const struct sweep *sweep;
    const struct function *functions;
    size_t count;
};

/* The rows have run, after bins_prepare. Those of several inputs are drawn as maps; sampled ones are left out. */
void plot_error(struct chart *chart, const struct subject *subject);
/* The rows have one input each, and need not have run. */
bool plot_function(struct chart *chart, const struct subject *subject, struct error *error);
/* The rows have run, and row_has_window holds for all but sampled ones, which are left out. */
void plot_saturation(struct chart *chart, const struct subject *subject);

/* The rest is what those share. */
void plot_map(struct chart *chart, const struct subject *subject, const struct row *row);

/* Steps through the groups of all the subject's functions. Start with a zeroed group. */
bool subject_next_group(const struct subject *subject, struct group *group);
/* Panels go in a column for each order, so that a line of them is one format. */
size_t subject_columns(const struct subject *subject, size_t panels);
/* The caller frees these two. "gelu, silu"; and "fp32 arithmetic", with the variant under --impl all. */
char *subject_names(const struct subject *subject);
char *row_legend(const struct sweep *sweep, const struct row *row);
/* A group's rows with the lead first. They are drawn last to first, so that the lead lies on top. */
const struct row *group_layer(const struct group *group, size_t index);
/* A line in the style of that place in the legend. */
struct chart_series *panel_add_curve(struct panel *panel, const char *label, size_t index);
/* Lists a group's rows in the legend. */
void panel_add_legend(struct panel *panel, const struct sweep *sweep, const struct group *group, struct words *seen);
/* The place of a label among those seen so far; a new one is added. */
size_t legend_index(struct words *seen, const char *label);
/* An axis whose label says if it is not plainly linear or logarithmic. The label lasts until `label` is freed. */
struct axis plot_axis(struct text *label, const char *name, struct scale scale);
/* "overflow", "spurious zero"; NULL for a class that gets no band. */
const char *band_name(enum input_class kind);
/* Whether the class is a matter of the function and the format, and so the same in every arithmetic. */
bool band_is_shared(enum input_class kind);

#endif
