/* Taylor coefficients of a formula, as intervals. */
#ifndef ACTPREC_NUMERICS_EXACT_SERIES_H
#define ACTPREC_NUMERICS_EXACT_SERIES_H

#include "numerics/exact/evaluate.h"
#include "numerics/exact/recurrences.h"

/* Expands in t, where the ranging input is its value in `seeds` plus step*t.
 *
 * `range` has evaluated the formula over a range, and says which branches hold on it. `seeds` gives each node's
 * constant term: it has evaluated the formula at a point of that range, or it is `range` itself, and the result then
 * holds the coefficients at every point of the range. False where the formula is not known to be smooth. */
bool series_expand(const struct formula *formula, const struct evaluator *range, struct evaluator *seeds,
                   enum input ranging, double step, int terms, struct series *result);
/* For each node, whether the result needs it on the range that was evaluated. The caller frees it. */
bool *needed_nodes(const struct formula *formula, const struct evaluator *range);

/* The rest hold the coefficients at every member of `at`. */

/* The head of an enclosure, where the ranging input is at + step*t. */
struct series series_of_head(struct arena *arena, const struct enclosure *value, interval at, double step);
/* f(at + t), where `op` is a function of one argument, or OP_POW with a constant `exponent`. False unless f is smooth
 * on all of `at`. */
bool series_of_function(struct arena *arena, enum op op, struct enclosure exponent, interval at, int terms,
                        struct series *result);
/* The sum over j of coefficients[j] * base^(first + j*stride), for a positive base. */
struct series series_of_powers(struct arena *arena, const struct series *base, const struct series *coefficients,
                               int first, int stride);

#endif
