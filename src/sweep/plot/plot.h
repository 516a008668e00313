/* A sweep's pictures. Each call adds panels to a chart and sets its note. */
#ifndef ACTPREC_SWEEP_PLOT_PLOT_H
#define ACTPREC_SWEEP_PLOT_PLOT_H

#include "report/chart/chart.h"
#include "sweep/plot/bins.h"
#include "sweep/plot/loss_curves.h"
#include "sweep/plot/trace.h"
#include "sweep/words/phrases.h"

/* `bins` and `traces` hold one for each of the sweep's rows. Rows of several inputs are drawn as maps, and sampled ones
 * are left out. */
void plot_error(struct chart *chart, const struct subject *subject, const struct plot_bins *bins);
void plot_function(struct chart *chart, const struct subject *subject, const struct trace *traces);
void plot_saturation(struct chart *chart, const struct subject *subject, const struct saturation *saturation);

enum plot_kind { PLOT_ERROR, PLOT_FUNCTION, PLOT_SATURATION, PLOT_KINDS };

/* An empty chart under its title. */
struct chart plot_chart(const struct subject *subject, enum plot_kind kind);

/* The rest is what those share. */
void plot_map(struct chart *chart, const struct subject *subject, const struct row *row, struct scale x);

/* Panels go in a column for each order, so that a line of them is one format. */
size_t subject_columns(const struct subject *subject, size_t panels);
/* The caller frees these two. "gelu, silu"; and "fp32 arithmetic", with the variant under --impl all. */
char *subject_names(const struct subject *subject);
char *row_legend(const struct sweep *sweep, const struct row_spec *spec);
/* A line in the style of that place in the legend. */
struct chart_series *panel_add_curve(struct panel *panel, const char *label, size_t index);
/* Lists a group's rows in the legend. */
void panel_add_legend(struct panel *panel, const struct sweep *sweep, const struct group *group, struct words *seen);
/* An axis whose label says if it is not plainly linear or logarithmic. The label lasts until `label` is freed. */
struct axis plot_axis(struct text *label, const char *name, struct scale scale);
/* "overflow", "spurious zero"; NULL for a class that gets no band. */
const char *band_name(enum input_class kind);
/* Whether the class is a matter of the function and the format, and so the same in every arithmetic. */
bool band_is_shared(enum input_class kind);

#endif
