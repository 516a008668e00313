/* Makes a piece from a formula's Taylor series, and proves its error bound. */
#ifndef ACTPREC_NUMERICS_REFERENCE_PIECE_BUILDER_H
#define ACTPREC_NUMERICS_REFERENCE_PIECE_BUILDER_H

#include "numerics/reference/piece_cell.h"

struct piece_builder {
    struct evaluator range, centre;
};

void piece_builder_free(struct piece_builder *builder);

/* `place` names the ranging input and fixes the others. PIECE_NONE asks for a shorter cell. Over several binades, a
 * piece is only a head and a constant. */
struct piece piece_build(struct piece_builder *builder, const struct formula *formula, struct place place,
                         struct piece_cell cell);
/* Sets the polynomial to the first terms of a series, and returns a bound on the error of evaluating it for |t| <= 1.
 */
double piece_set_polynomial(struct piece *piece, struct arena *arena, const struct series *series, int terms);

#endif
