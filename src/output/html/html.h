/* A sweep as one HTML page that needs no other file. */
#ifndef ACTPREC_OUTPUT_HTML_HTML_H
#define ACTPREC_OUTPUT_HTML_HTML_H

#include "analysis/sweep/sweep.h"

#include <stdio.h>

/* The rows have run, after bins_prepare. `command` is shown on the page. Writes nothing if it fails. */
bool html_write(FILE *out, const struct sweep *sweep, const char *command, struct error *error);

#endif
