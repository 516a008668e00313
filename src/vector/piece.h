/* A formula over a short range of one input, as doubles with a proven error bound. docs/error-bounds.md argues it.
 *
 *     r(x) = numerator(x)/denominator + polynomial((x - centre)*inverse_step), to within `bound`.
 *
 * The numerator is evaluated without rounding. A plain piece has none. */
#ifndef ACTPREC_VECTOR_PIECE_H
#define ACTPREC_VECTOR_PIECE_H

#include "exact/series.h"

enum piece_kind { PIECE_NONE, PIECE_UNDEFINED, PIECE_PLAIN, PIECE_HEADED };

enum {
    PIECE_TERMS = MAX_SERIES_TERMS - 1,
    PIECE_BITS = 47, /* bound <= 2^-PIECE_BITS |r|, unless r is out of every format's reach */
    GRID_BITS = 25,  /* every format's values and midpoints have at most this many */
};

struct piece {
    enum piece_kind kind;
    int terms, head_terms;
    int sign; /* of r minus the head, if it is known and not zero */
    double lo, hi;
    double centre, inverse_step;
    double bound;
    double tail_size; /* at least |r - head| */
    double denominator;
    double numerator[HEAD_TERMS];
    double coefficient[PIECE_TERMS];
};

/* r is within this of a value that the loops computed from the piece, with room to round the sum. */
static inline double piece_doubt(const struct piece *piece, double value)
{
    return 2 * piece->bound + 0x1p-50 * (value < 0 ? -value : value) + 0x1p-599;
}

#endif
