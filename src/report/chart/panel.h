/* One panel of a chart as gnuplot commands: its frame, ticks, lanes of bands, rules and series. */
#ifndef ACTPREC_REPORT_CHART_PANEL_H
#define ACTPREC_REPORT_CHART_PANEL_H

#include "report/chart/canvas.h"

/* The room that a panel needs on each side of a frame of the given size. */
struct box panel_margins(const struct canvas *canvas, const struct panel *panel, double width, double height);
/* Ends with the plot command. The title goes at the top of the margin. */
void panel_script(const struct canvas *canvas, const struct chart *chart, size_t index, struct box frame,
                  struct box margins);

#endif
