/* A sweep as one HTML page that needs no other file. */
#ifndef ACTPREC_OUTPUT_HTML_HTML_H
#define ACTPREC_OUTPUT_HTML_HTML_H

#include "analysis/plot/page.h"
#include "output/sweep/report.h"

#include <stdio.h>

/*  Without `plots` it needs no gnuplot. `command` is shown on the page, unless it is NULL. Writes nothing if it fails.
 */
bool html_write(FILE *out, const struct sweep_report *report, const struct sweep_plots *plots, const char *command,
                struct error *error);

#endif
