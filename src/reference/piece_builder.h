/* Makes a piece from a formula's Taylor series, and proves its error bound. */
#ifndef ACTPREC_REFERENCE_PIECE_BUILDER_H
#define ACTPREC_REFERENCE_PIECE_BUILDER_H

#include "vector/piece.h"

struct piece_builder {
    struct evaluator range, centre;
};

void piece_builder_free(struct piece_builder *builder);

/* For the floats in [lo, hi], which lie in one binade, within `step` of `centre`; `step` is a power of two.
 * `place` names the ranging input and fixes the others. PIECE_NONE asks for a shorter range. */
struct piece piece_build(struct piece_builder *builder, const struct formula *formula, struct place place, double lo,
                         double hi, double centre, double step);

/* Gives the piece the head of `value`, if doubles can evaluate it exactly on multiples of `grain` up to `size`. */
bool piece_set_head(struct piece *piece, const struct enclosure *value, double grain, double size);
/* Sets the polynomial to the first terms of a series, and returns a bound on the error of evaluating it for |t| <= 1.
 */
double piece_set_polynomial(struct piece *piece, struct arena *arena, const struct series *series, int terms);

#endif
