/* From a formula's graph to terms. */
#ifndef ACTPREC_FIX_CONVERT_H
#define ACTPREC_FIX_CONVERT_H

#include "fix/algebra/terms.h"

/* For a formula from exact_formula, or one of a rule, where the inputs x, u and v stand for the given terms. */
term_id term_of_formula(struct terms *terms, const struct formula *formula, const term_id input[INPUT_COUNT]);

/* The derivative in x. */
term_id term_derivative(struct terms *terms, term_id a);

#endif
