/* Steps in fp64 on a block of lanes. No polynomial in doubles can round a function correctly to a double, so such a
 * step gives each lane a bracket: two doubles between which the emulated value lies. The next rounding to a narrow
 * format nearly always closes it. docs/internals/shortcuts.md argues this. */
#ifndef ACTPREC_NUMERICS_EMULATION_BRACKET_H
#define ACTPREC_NUMERICS_EMULATION_BRACKET_H

#include "numerics/emulation/operation.h"

/* The two are one array where the values are exact. A NaN at either end means that nothing is known. */
struct brackets {
    const double *low, *high;
};

/* For a step that is `scalar`. `low` and `high` are none of the operands. */
void bracket_run(struct operation *operation, struct scratch *scratch, const struct brackets operand[MAX_OPERANDS],
                 double *low, double *high, size_t n);

#endif
