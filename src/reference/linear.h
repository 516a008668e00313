/* Pieces that span many binades. With several inputs, the pieces of one must be made afresh for each value of the
 * others, so only these are cheap enough: a multiple of that input, or an exact polynomial in it. */
#ifndef ACTPREC_REFERENCE_LINEAR_H
#define ACTPREC_REFERENCE_LINEAR_H

#include "reference/piece_builder.h"

/* Whether the formula, as written, is the input times something that does not depend on it. */
bool is_proportional(const struct formula *formula, enum input input);
/* For such a formula: its piece at an input of 1. PIECE_NONE if that is undecided. */
struct piece linear_piece(struct evaluator *evaluator, const struct formula *formula, struct place place,
                          const struct format *inputs);
/* That piece, for the inputs from `first` toward `last` that have the sign of `first`. */
struct piece linear_piece_between(const struct piece *linear, double first, double last);

/* The formula on [lo, hi] if it is a polynomial that doubles evaluate exactly there; else PIECE_NONE. */
struct piece piece_for_span(struct evaluator *evaluator, const struct formula *formula, struct place place,
                            const struct format *inputs, double lo, double hi);

#endif
