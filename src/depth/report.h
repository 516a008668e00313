/* A signal's way through the layers as text, as JSON and as a picture. */
#ifndef ACTPREC_DEPTH_REPORT_H
#define ACTPREC_DEPTH_REPORT_H

#include "base/json.h"
#include "depth/depth.h"
#include "report/chart/chart.h"
#include "report/report.h"

void depth_report(struct report *report, const struct depth *depth);
/* One for each function and format. */
struct row_source depth_rows(const struct depth *depth);
struct chart depth_chart(const struct depth *depth);

#endif
