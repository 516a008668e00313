/* Makes a piece from a formula's Taylor series, and proves its error bound. */
#ifndef ACTPREC_REFERENCE_PIECE_BUILDER_H
#define ACTPREC_REFERENCE_PIECE_BUILDER_H

#include "vector/piece.h"

struct piece_builder {
    struct evaluator range, centre;
};

void piece_builder_free(struct piece_builder *builder);

/* The inputs that a piece is to cover. */
struct piece_cell {
    double near, far; /* of one sign: the first input, and the real just past the last */
    int precision;    /* of the inputs */
};

/* A piece of kind PIECE_NONE with the cell's extent. A cell is either whole binades, or a power of two long. */
struct piece piece_over(struct piece_cell cell);
/* `place` names the ranging input and fixes the others. PIECE_NONE asks for a shorter cell. Over several binades, a
 * piece is only a head and a constant. */
struct piece piece_build(struct piece_builder *builder, const struct formula *formula, struct place place,
                         struct piece_cell cell);
/* Resets the evaluator, and gives the place the cell's reals for its range. */
struct place place_over(struct evaluator *evaluator, struct place place, struct piece_cell cell);

/* Gives the piece the head of `value`, if doubles can evaluate it exactly on multiples of `grain` up to `size`. */
bool piece_set_head(struct piece *piece, const struct enclosure *value, double grain, double size);
/* Sets the polynomial to the first terms of a series, and returns a bound on the error of evaluating it for |t| <= 1.
 */
double piece_set_polynomial(struct piece *piece, struct arena *arena, const struct series *series, int terms);

#endif
