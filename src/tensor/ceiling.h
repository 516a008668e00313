/* Shows that a whole range of inputs cannot exceed a result that is already known, so that a search for a tensor's
 * largest result can pass over most of its elements. */
#ifndef ACTPREC_TENSOR_CEILING_H
#define ACTPREC_TENSOR_CEILING_H

#include "base/bounds.h"
#include "numerics/exact/evaluate.h"

/* Start it with its formula, of x, and zeros. */
struct ceiling {
    const struct formula *formula;
    struct evaluator evaluator;
    bool is_known;
    struct bounds inputs; /* on these, no magnitude is above `height` */
    double height;
    double failed_for; /* the last limit that could not be shown */
};

/* True only if no float among the inputs has a finite result whose magnitude is above the limit. */
bool ceiling_holds(struct ceiling *ceiling, struct bounds inputs, double limit);

#endif
