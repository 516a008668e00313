/* Finds the neighbouring measured inputs between which y moves one way and r the other. */
#ifndef ACTPREC_ANALYSIS_SWEEP_REVERSALS_H
#define ACTPREC_ANALYSIS_SWEEP_REVERSALS_H

#include "analysis/sweep/tally.h"

/* One thread's means of telling which way r moves. Start it with the first two fields. */
struct reversal_finder {
    const struct formula *reference;
    const struct format *format;
    struct formula rise; /* r(u) - r(x), made when it is first needed */
    struct evaluator evaluator;
};

void reversal_finder_free(struct reversal_finder *finder);
/* Counts the pair if it is a reversal. */
void reversals_try(struct reversals *reversals, struct reversal_finder *finder, const struct evaluation *low,
                   const struct evaluation *high);

#endif
