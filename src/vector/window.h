/* A piece expanded again on a short range of its inputs, where a few terms are enough. docs/shortcuts.md has the bound.
 * The result is a plain piece whose t runs from -1 at its `lo` to 1 at its `hi`. */
#ifndef ACTPREC_VECTOR_WINDOW_H
#define ACTPREC_VECTOR_WINDOW_H

#include "vector/piece.h"

/* constant + slope*x, where both have at most GRID_BITS bits. */
struct straight_line {
    double constant, slope;
};

struct bounds {
    double lo, hi;
};

/* The piece's function less `base`, for lo < hi within the piece. Its `sign` is that of this difference, if known. */
struct piece piece_window(const struct piece *piece, struct straight_line base, double lo, double hi);
/* Drops all but so many terms, and adds the rest to the bound. */
void window_truncate(struct piece *window, int terms);
/* Leaves at most five terms, with about a sixteenth of the error of dropping the rest. */
void window_economize(struct piece *window);
/* Drops the highest terms while they come to no more than `tolerance`. */
void window_shorten(struct piece *window, double tolerance);

/* The polynomial of this or any other plain piece. */
double window_value(const struct piece *window, double t);
/* Whether the polynomial's slope in t keeps its sign. */
bool window_is_monotonic(const struct piece *window);
/* At least the magnitude of that slope. */
double window_steepness(const struct piece *window);
/* Doubles on either side of `offset` plus any value of the function; never across `offset` if the sign is known. */
struct bounds window_bounds(const struct piece *window, double offset);
/* The mean of the polynomial at n evenly spaced inputs from lo to hi, to within the steepness over n^2. */
double window_mean(const struct piece *window, double n);

#endif
