/* The tables of the text report. */
#ifndef ACTPREC_SWEEP_WORDS_TABLES_H
#define ACTPREC_SWEEP_WORDS_TABLES_H

#include "report/style.h"
#include "sweep/sweep.h"

/* A function's main figures, with its formats side by side. */
void print_figures(const struct page *page, const struct sweep *sweep, const struct function *function);
/* Its variants, best first. */
void print_ranking(const struct page *page, const struct sweep *sweep, const struct function *function);
/* The row that comes first in that; NULL if the rows have no variants. */
const struct row *best_variant(const struct sweep *sweep, const struct function *function);
/* One row, by band of input. */
void print_breakdown(const struct page *page, const struct row *row);

#endif
