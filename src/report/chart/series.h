/* A panel's series as gnuplot's data blocks and plot command. */
#ifndef ACTPREC_REPORT_CHART_SERIES_H
#define ACTPREC_REPORT_CHART_SERIES_H

#include "report/chart/canvas.h"

#include <math.h>

/* A panel in its place on the page. */
struct view {
    const struct canvas *canvas;
    const struct panel *panel;
    struct scale x, y;
    struct box frame;
};

static inline double clamp(double value, double lo, double hi)
{
    return fmin(fmax(value, lo), hi);
}

/* `index` is the panel's place in the chart. */
void series_script(const struct view *view, const struct chart *chart, size_t index);
/* The character that stands for a series in a terminal. */
char series_symbol(const struct chart *chart, const struct chart_series *series);

#endif
