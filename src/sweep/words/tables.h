/* The tables of the text report. */
#ifndef ACTPREC_SWEEP_WORDS_TABLES_H
#define ACTPREC_SWEEP_WORDS_TABLES_H

#include "report/report.h"
#include "sweep/findings.h"
#include "sweep/sweep.h"

/* A function's main figures, with its formats side by side. */
void add_figures(struct report *report, const struct sweep *sweep, const struct function *function);
/* Its variants, best first. */
void add_variants(struct report *report, const struct sweep *sweep, const struct function *function);
/* The row that comes first in that; NULL if the rows have no variants. */
const struct row *best_variant(const struct sweep *sweep, const struct function *function);
/* A line for each function, with the worst in each format. */
void add_overview(struct report *report, const struct sweep *sweep, const struct row_findings *findings);
/* One row, by band of input. */
void add_breakdown(struct report *report, const struct row *row);

#endif
