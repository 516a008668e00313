/* The search for a repair. It is bounded in work, and not in time, so the same target always gives the same formula. */
#ifndef ACTPREC_FIX_SEARCH_H
#define ACTPREC_FIX_SEARCH_H

#include "fix/search/assemble.h"

/* Forms of the function that its derivative's search starts from. The caller frees the words. */
struct hints {
    struct words whole, partial;
};

/* The search for a value adds to the hints, and that for a gradient reads them. If nothing meets the budget, the repair
 * is the nearest miss. */
struct repair search_for_repair(const struct target *target, struct hints *hints, struct progress *progress);

/* Refuses a function whose formula has MOST_OPERATIONS or more. */
bool search_accepts(const struct row_spec *spec, struct error *error);

#endif
