/* A row's probabilities, had its inputs been larger or smaller. */
#ifndef ACTPREC_ANALYSIS_SWEEP_RESCALE_H
#define ACTPREC_ANALYSIS_SWEEP_RESCALE_H

#include "analysis/sweep/row.h"

/* The class's probability if the inputs were `factor` times as large. NaN for data, for samples, for a class with more
 * than KEPT_RUNS runs, and with several inputs for any class but overflow. */
double row_probability_at(const struct row *row, enum input_class kind, double factor);
/* The least factor at which the probability of overflow reaches `risk`. */
double row_scale_at_risk(const struct row *row, double risk);
/* For a row whose safe scale is above 0. */
struct overflow_growth row_overflow_growth(const struct row *row);

#endif
