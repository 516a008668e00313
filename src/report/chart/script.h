/* A chart as a gnuplot script that holds its own data. */
#ifndef ACTPREC_REPORT_CHART_SCRIPT_H
#define ACTPREC_REPORT_CHART_SCRIPT_H

#include "base/text.h"
#include "report/chart/chart.h"

/* The script draws to standard output; for MEDIUM_SCRIPT, as SVG. */
void chart_script(const struct chart *chart, enum medium medium, struct text *script);

#endif
