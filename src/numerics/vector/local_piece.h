/* A piece expanded again on a short range of its inputs, where a few terms are enough. docs/internals/shortcuts.md has
 * the bound. The result is a plain piece whose t runs from -1 at its `lo` to 1 at its `hi`. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOCAL_PIECE_H
#define ACTPREC_NUMERICS_VECTOR_LOCAL_PIECE_H

#include "base/bounds.h"
#include "numerics/vector/piece.h"

/* constant + slope*x, where both have at most GRID_BITS bits. */
struct straight_line {
    double constant, slope;
};

/* The piece's function less `base`, for lo < hi within the piece. Its `sign` is that of this difference, if known. */
struct piece piece_localize(const struct piece *piece, struct straight_line base, double lo, double hi);
/* Keeps so many terms, which stand in for the others as well as they can, and adds what is left to the bound. */
void local_economise(struct piece *local, int terms);
/* Drops the highest terms while they come to no more than `tolerance`. */
void local_shorten(struct piece *local, double tolerance);

/* The polynomial of this or any other plain piece. */
double local_value(const struct piece *local, double t);
/* Whether the polynomial's slope in t keeps its sign. */
bool local_is_monotonic(const struct piece *local);
/* At least the magnitude of that slope. */
double local_steepness(const struct piece *local);
/* Doubles on either side of `offset` plus any value of the function; never across `offset` if the sign is known. */
struct bounds local_bounds(const struct piece *local, double offset);
/* The mean of the polynomial at n evenly spaced inputs from lo to hi, to within the steepness over n^2. */
double local_mean(const struct piece *local, double n);

#endif
