/* A formula rewritten for one place, so that nothing cancels in it. Its branches there are resolved, and it becomes one
 * fraction in its exponentials: 1 - sigmoid(x) becomes d/(1 + d), where d = exp(-x). */
#ifndef ACTPREC_NUMERICS_EXACT_NORMAL_FORM_H
#define ACTPREC_NUMERICS_EXACT_NORMAL_FORM_H

#include "numerics/exact/evaluate.h"

/* Gives a lowered formula that equals this one at the place, and evaluates it there; the caller frees its graph. The
 * evaluator is not reset, so it may hold the place's range. False, with nothing to free, if the formula is too large,
 * or is not known to have a value and to keep its branches all over the place. */
bool normal_form(struct evaluator *evaluator, const struct formula *formula, const struct place *place,
                 struct formula *result);

#endif
