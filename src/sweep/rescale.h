/* A row's probabilities, had its inputs been larger or smaller. */
#ifndef ACTPREC_SWEEP_RESCALE_H
#define ACTPREC_SWEEP_RESCALE_H

#include "sweep/row.h"

enum rescaling { SCALE_ALL, HOLD_CENTRE };

/* The class's probability if the inputs were `factor` times as large, or as widely spread. NaN for data, for samples,
 * for a class with more than KEPT_RUNS runs, and with several inputs for any class but overflow. */
double row_probability_at(const struct row *row, enum input_class kind, enum rescaling how, double factor);
/* The least factor at which the probability of overflow reaches `risk`; NaN if there is none. */
double row_factor_at_risk(const struct row *row, enum rescaling how, double risk);

#endif
