/* Candidates that come from the function's values, and not from rewriting its formula. */
#ifndef ACTPREC_FIX_GUESSES_H
#define ACTPREC_FIX_GUESSES_H

#include "fix/search/pool.h"

/* Its series at zero and at each infinity, and the straight lines that it approaches. */
void guess_ends(struct pool *pool, const struct candidate *whole);

/* Polynomials that follow it on some ranges about [lo, hi]. */
void guess_polynomials(struct pool *pool, const struct candidate *whole, double lo, double hi);
/* The same about each root other than zero, where any formula cancels. */
void guess_at_roots(struct pool *pool, const struct candidate *whole);

/* 1 for an even function, -1 for an odd one, and otherwise 0. */
int guess_parity(const struct target *target);
/* The term for x of that sign, made to serve the other sign too. */
term_id guess_mirrored(const struct pool *pool, term_id term, int parity, int sign);

#endif
