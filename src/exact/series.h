/* Taylor coefficients of a formula, as intervals. */
#ifndef ACTPREC_EXACT_SERIES_H
#define ACTPREC_EXACT_SERIES_H

#include "exact/evaluate.h"

enum { MAX_SERIES_TERMS = 14 };

struct series {
    int length; /* later coefficients are zero */
    interval term[MAX_SERIES_TERMS];
};

/* Expands in t, where the ranging input is its value in `seeds` plus step*t.
 *
 * `range` has evaluated the formula over a range, and says which branches hold on it. `seeds` gives each node's
 * constant term: it has evaluated the formula at a point of that range, or it is `range` itself, and the result then
 * holds the coefficients at every point of the range. False where the formula is not known to be smooth. */
bool series_expand(const struct formula *formula, const struct evaluator *range, struct evaluator *seeds,
                   enum input ranging, double step, int terms, struct series *result);
/* The same for the head of an enclosure, around `centre`. */
struct series series_of_head(struct arena *arena, const struct enclosure *value, double centre, double step);

#endif
