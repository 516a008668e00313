/* A signal's way through the layers as text, as JSON and as a picture. */
#ifndef ACTPREC_OUTPUT_DEPTH_REPORT_H
#define ACTPREC_OUTPUT_DEPTH_REPORT_H

#include "analysis/depth/depth.h"
#include "base/json.h"

void depth_print(FILE *out, const struct depth *depth);
/* An array with a row for each function and format. */
json_t *depth_json(const struct depth *depth);
bool depth_plot(const struct depth *depth, const char *command, const char *path, struct error *error);

#endif
