/* A sweep as one HTML page that needs no other file. */
#ifndef ACTPREC_SWEEP_HTML_HTML_H
#define ACTPREC_SWEEP_HTML_HTML_H

#include "sweep/plot/page.h"
#include "sweep/words/report.h"

#include <stdio.h>

/*  Without `plots` it needs no gnuplot. `command` is shown on the page, unless it is NULL. Writes nothing if it fails.
 */
bool html_write(FILE *out, const struct sweep_report *report, const struct sweep_plots *plots, const char *command,
                struct error *error);

#endif
