/* Compares the fast engine with the plain one, and each instruction set with the others. A difference fails the test,
 * with a command that shows it. */
#ifndef ACTPREC_TESTS_SUPPORT_ENGINES_H
#define ACTPREC_TESTS_SUPPORT_ENGINES_H

#include "sweep/sweep.h"

void prepare_sweep(struct request request, struct sweep *sweep);
/* The position of the least input that is at least x, or else the last. */
uint64_t position_of(const struct sweep *sweep, double x);
/* Compares every row on the inputs within `reach` of a position. */
void compare_around(struct sweep *sweep, uint64_t centre, uint64_t reach);
/* Compares every row's figures on [lo, hi] with simple sums over each input's results by `engine`. The fast one serves
 * for more inputs than MPFR could take. */
void compare_with_visit(struct sweep *sweep, double lo, double hi, enum engine engine);

#endif
