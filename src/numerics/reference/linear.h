/* A formula of several inputs that is a multiple of the last, as every gated unit is. For each value of the others one
 * piece serves all inputs, at a third of the cost of ball arithmetic. */
#ifndef ACTPREC_NUMERICS_REFERENCE_LINEAR_H
#define ACTPREC_NUMERICS_REFERENCE_LINEAR_H

#include "numerics/reference/piece_builder.h"

/* Whether the formula, as written, is the input times something that does not depend on it. */
bool is_proportional(const struct formula *formula, enum input input);
/* For such a formula: its piece at an input of 1. PIECE_NONE if that is undecided. */
struct piece linear_piece(struct evaluator *evaluator, const struct formula *formula, struct place place,
                          const struct format *inputs);
/* That piece, for the inputs from `first` toward `last` that have the sign of `first`. */
struct piece linear_piece_between(const struct piece *linear, double first, double last);

#endif
