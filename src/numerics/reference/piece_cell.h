/* The ranges of inputs that pieces cover: runs of whole binades, and halves of a binade. */
#ifndef ACTPREC_NUMERICS_REFERENCE_PIECE_CELL_H
#define ACTPREC_NUMERICS_REFERENCE_PIECE_CELL_H

#include "numerics/vector/piece.h"

/* A cell at depth d is 2^-d of a binade. */
enum { LEAST_PIECE_DEPTH = -7, MAX_PIECE_DEPTH = 23 };

/* The inputs that a piece is to cover. */
struct piece_cell {
    double near, far; /* of one sign: the first input, and the real just past the last */
    int precision;    /* of the inputs */
};

/* The cell that holds x at a depth. */
struct piece_cell piece_cell_at(double x, int depth, int precision);
/* A piece of kind PIECE_NONE with the cell's extent. */
struct piece piece_over(struct piece_cell cell);
/* Resets the evaluator, and gives the place the cell's reals for its range. */
struct place place_over(struct evaluator *evaluator, struct place place, struct piece_cell cell);

/* The spacing of the piece's inputs at one of them. */
double piece_input_grain(const struct piece *piece, double x);

static inline bool piece_spans_binades(const struct piece *piece)
{
    return piece->inverse_step == 0;
}

/* The middle of a binade is three half-widths from zero. */
static inline bool piece_is_one_binade(const struct piece *piece)
{
    return piece->centre * piece->inverse_step == (piece->centre < 0 ? -3 : 3);
}

#endif
