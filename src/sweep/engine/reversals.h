/* Finds the neighbouring measured inputs between which y moves one way and r the other. */
#ifndef ACTPREC_SWEEP_ENGINE_REVERSALS_H
#define ACTPREC_SWEEP_ENGINE_REVERSALS_H

#include "numerics/vector/lanes.h"
#include "sweep/engine/tally.h"

/* One thread's means of telling which way r moves. Start it with the first two fields. */
struct reversal_finder {
    const struct formula *reference;
    const struct format *format;
    struct formula rise, slope; /* r(u) - r(x), and r's derivative if it has one; made when they are first needed */
    double cell;                /* the last one on which the derivative was enclosed, */
    int trend;                  /* and its sign there; 0 if that is not known */
    struct evaluator evaluator;
};

/* More than two values of r may be off by together, in either engine. */
static inline double least_certain_rise(double r)
{
    return 0x1p-36 * fabs(r) + 4 * LEAST_KNOWN_ERROR;
}

/* A quick test, which nearly all pairs fail. It has no branch, since the way that y steps is hard to foresee. */
static inline bool may_reverse(const struct evaluation *low, const struct evaluation *high)
{
    const double step = high->y - low->y, rise = high->r - low->r, least = 2 * least_certain_rise(low->r);
    return step * rise < fabs(step) * least;
}

void reversal_finder_free(struct reversal_finder *finder);
/* Counts the pair if it is a reversal. */
void reversals_try(struct reversals *reversals, struct reversal_finder *finder, const struct evaluation *low,
                   const struct evaluation *high);

#endif
