/* A sweep's report: its summary and findings, and for each function a table and what to do. */
#ifndef ACTPREC_SWEEP_WORDS_REPORT_H
#define ACTPREC_SWEEP_WORDS_REPORT_H

#include "report/report.h"
#include "sweep/findings.h"

/* `bins` holds one for each row, for a page's charts; it is NULL if there is no page. */
struct plot_bins;
void sweep_report(struct report *report, const struct sweep *sweep, const struct row_findings *findings,
                  const struct plot_bins *bins);

#endif
