/* A chart as a gnuplot script that holds its own data. */
#ifndef ACTPREC_OUTPUT_CHART_SCRIPT_H
#define ACTPREC_OUTPUT_CHART_SCRIPT_H

#include "base/text.h"
#include "output/chart/chart.h"

/* The script draws to standard output; for MEDIUM_SCRIPT, as SVG. */
void chart_script(const struct chart *chart, enum medium medium, struct text *script);

#endif
