/* A formula over a short range of one input, as doubles with a proven error bound. docs/internals/error-bounds.md
 * argues it.
 *
 *     r(x) = numerator(x)/denominator + polynomial((x - centre)*inverse_step), to within `bound`.
 *
 * The numerator is evaluated without rounding. A plain piece has none. */
#ifndef ACTPREC_NUMERICS_VECTOR_PIECE_H
#define ACTPREC_NUMERICS_VECTOR_PIECE_H

#include "numerics/exact/series.h"

enum piece_kind { PIECE_NONE, PIECE_UNDEFINED, PIECE_PLAIN, PIECE_HEADED };

enum {
    PIECE_TERMS = MAX_SERIES_TERMS - 1,
    PIECE_BITS = 47, /* bound <= 2^-PIECE_BITS |r|, unless r is out of every format's reach */
    GRID_BITS = 25,  /* every format's values and midpoints have at most this many */
    /* Beyond these, a result is out of every format's reach, and only its sign matters. */
    VANISHING_EXPONENT = -190, /* 2^-41 of fp32's least value */
    HUGE_EXPONENT = 130,
};

struct piece {
    enum piece_kind kind;
    bool final; /* of PIECE_NONE: no shorter piece would pay either */
    int terms, head_terms;
    int sign; /* of r minus the head, if it is known and not zero */
    int input_precision;
    double lo, hi; /* the first and last input; the bound holds on to the next one away from zero, exclusive */
    double centre, inverse_step; /* both 0 if it spans binades */
    double bound;
    double tail_size; /* at least |r - head| */
    double steepest;  /* at least the polynomial's slope */
    double denominator;
    double numerator[HEAD_TERMS];
    double coefficient[PIECE_TERMS];
};

/* Whether it says only that r is too large for every format. */
static inline bool piece_is_huge(const struct piece *piece)
{
    return piece->kind == PIECE_PLAIN && piece->bound == 0;
}

/* r is within this of a value that the loops computed from the piece, with room to round the sum. */
static inline double piece_doubt(const struct piece *piece, double value)
{
    return 2 * piece->bound + 0x1p-50 * (value < 0 ? -value : value) + 0x1p-599;
}

#endif
