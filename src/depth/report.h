/* A signal's way through the layers as text, as JSON and as a picture. */
#ifndef ACTPREC_DEPTH_REPORT_H
#define ACTPREC_DEPTH_REPORT_H

#include "base/json.h"
#include "depth/depth.h"
#include "report/chart/chart.h"
#include "report/findings.h"

/* The caller frees it. */
struct summary depth_summary(const struct depth *depth);
void depth_print(FILE *out, const struct depth *depth);
/* An array with a row for each function and format. */
json_t *depth_json(const struct depth *depth);
struct chart depth_chart(const struct depth *depth, const char *command);

#endif
