/* Looks for a variant that does better where a row's formula is at fault. */
#ifndef ACTPREC_ANALYSIS_SWEEP_ADVICE_H
#define ACTPREC_ANALYSIS_SWEEP_ADVICE_H

#include "analysis/sweep/sweep.h"

/* Fills each row's `advice`, after the sweep has run. */
void sweep_advise(struct sweep *sweep);

#endif
