/* Two functions of x compared as mathematics, over the reals. */
#ifndef ACTPREC_COMPARE_COMPARE_H
#define ACTPREC_COMPARE_COMPARE_H

#include "numerics/catalog/function.h"

/* The options as text; all is borrowed. */
struct compare_request {
    const char *a, *b;       /* each a catalogue name with parameters, or a formula */
    const char *range, *fit; /* NULL if not given */
    bool above;
};

struct comparison {
    struct function a, b; /* A with the fitted value in place */
    double lo, hi;
    char *parameter; /* NULL without a fit */
    double fitted;
    bool above;
    bool fit_is_loose; /* a nearby value does just as well */
    double max_abs_difference, at;
    double a_at, b_at, difference_at;
    double bound; /* |A - B| is proven to be at most this */
};

/* Free the comparison on failure too. */
bool compare_run(const struct compare_request *request, struct comparison *comparison, struct error *error);
void comparison_free(struct comparison *comparison);

/* Whether the bound confirms the difference that was found. */
bool comparison_is_proven(const struct comparison *comparison);

#endif
