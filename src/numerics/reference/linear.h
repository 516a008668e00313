/* A formula of several inputs that is a multiple of the last, as every gated unit is. For each value of the others one
 * piece serves all inputs, at a third of the cost of ball arithmetic. docs/internals/error-bounds.md argues it. */
#ifndef ACTPREC_NUMERICS_REFERENCE_LINEAR_H
#define ACTPREC_NUMERICS_REFERENCE_LINEAR_H

#include "numerics/reference/piece_builder.h"

enum { NEAR_ZERO_EXPONENT = -28 }; /* up to there, the slope of an odd function is level to 56 bits */

/* Whether the formula, as written, is the input times something that does not depend on it. */
bool is_proportional(const struct formula *formula, enum input input);
/* For such a formula: its piece at an input of 1. PIECE_NONE if that is undecided. */
struct piece linear_piece(struct evaluator *evaluator, const struct formula *formula, struct place place,
                          const struct format *inputs);
/* Most other formulas are such a multiple for tiny inputs, to within a piece's accuracy. The result is a piece as
 * above, for the inputs of the sign of `least` that are no larger than its `hi`; PIECE_NONE if there are too few. */
struct piece linear_piece_near_zero(struct piece_builder *builder, const struct formula *formula, struct place place,
                                    double least);
/* Such a piece, for the inputs from `first` toward `last` that have the sign of `first`. */
struct piece linear_piece_between(const struct piece *linear, double first, double last);

#endif
