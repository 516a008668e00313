/* Running gnuplot, and handing it text safely. */
#ifndef ACTPREC_REPORT_CHART_GNUPLOT_H
#define ACTPREC_REPORT_CHART_GNUPLOT_H

#include "base/text.h"

/* Runs a script with no shell and no start-up file, and adds what it draws to `picture`. */
bool gnuplot_run(const char *script, struct text *picture, struct error *error);

/* Adds a quoted string that stays text under `noenhanced`. Control characters become spaces, and bytes that are not
 * UTF-8 become '?'. */
void gnuplot_add_string(struct text *script, const char *string);

#endif
