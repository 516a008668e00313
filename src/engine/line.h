/* Pieces that span many binades. With several inputs, the pieces of one must be made afresh for each value of the
 * others, so only these are cheap enough: a multiple of that input, or an exact polynomial in it. */
#ifndef ACTPREC_ENGINE_LINE_H
#define ACTPREC_ENGINE_LINE_H

#include "engine/piece.h"

/* Whether the formula, as written, is the input times something that does not depend on it. */
bool is_proportional(const struct formula *formula, enum input input);
/* For such a formula: its piece at an input of 1. PIECE_NONE if that is undecided. */
struct piece line_through_zero(struct evaluator *evaluator, const struct formula *formula, struct place place,
                               const struct format *inputs);
/* The line's piece for the inputs from `first` toward `last` that have the sign of `first`. */
struct piece line_between(const struct piece *line, double first, double last);

/* The formula on [lo, hi] if it is a polynomial that doubles evaluate exactly there; else PIECE_NONE. */
struct piece piece_for_span(struct evaluator *evaluator, const struct formula *formula, struct place place,
                            const struct format *inputs, double lo, double hi);

#endif
