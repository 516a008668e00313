/* Looks for a variant that does better where a row's formula is at fault. */
#ifndef ACTPREC_ANALYSIS_SWEEP_ADVICE_H
#define ACTPREC_ANALYSIS_SWEEP_ADVICE_H

#include "analysis/sweep/sweep.h"

/* Fills each row's `advice`, after the sweep has run. */
void sweep_advise(struct sweep *sweep);

/* Whether the formula gives a spurious result, or an error that no rounding mode explains. */
bool row_is_at_fault(const struct row *row);
/* The input that shows the row's formula at its worst. False if none is known. */
bool row_worst_input(const struct row *row, double input[INPUT_COUNT]);

#endif
