/* Runs of inputs that are not worth trying. A formula such as sin(x)^2 + cos(x)^2 - 1 is a rounding boundary through an
 * identity, and MPFR would take milliseconds on each input to give up. If a formula keeps its branches over whole
 * binades, and is undecided at an input near each end that is nothing special, the run is given up as one. */
#ifndef ACTPREC_NUMERICS_REFERENCE_UNDECIDABLE_H
#define ACTPREC_NUMERICS_REFERENCE_UNDECIDABLE_H

#include "numerics/reference/piece_cache.h"

enum run_finding { RUN_UNTRIED, RUN_WORTH_TRYING, RUN_UNDECIDABLE };

/* An enum run_finding for each sign, and each cell of whole binades numbered as in a heap. A zeroed one is ready. */
enum { RUN_BINADES = 512 };
struct undecidable_runs {
    uint8_t finding[2][2 * RUN_BINADES];
    bool any;
};

/* Whether the binade of x is such a run or lies in one. The answer does not depend on earlier questions. */
bool find_undecidable(struct undecidable_runs *runs, struct evaluator *evaluator, const struct cursor *cursor,
                      const struct format *format, double x);
/* The same, as far as has been found already. */
bool is_known_undecidable(const struct undecidable_runs *runs, double x);

#endif
