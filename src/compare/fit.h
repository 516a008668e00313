/* Chooses one parameter of A by exchange: find the best value on a few witness points, search the whole range for
 * the point where that value does worst, make it a witness, and repeat until the search finds nothing new. */
#ifndef ACTPREC_COMPARE_FIT_H
#define ACTPREC_COMPARE_FIT_H

#include "compare/compare.h"

/* A with one parameter left open. */
struct family {
    const struct function *named; /* a catalogue function, or NULL */
    size_t index;                 /* of its parameter */
    const char *formula;          /* else a formula, in which `parameter` is not bound */
    const char *parameter;
};

/* Free the member on failure too. */
bool family_member(const struct family *family, double value, struct function *member, struct error *error);
/* Reads `b`, the range and `above` from the comparison, and sets `fitted` and `fit_is_loose`. */
bool family_fit(const struct family *family, struct comparison *comparison, struct error *error);

#endif
