/* What `actprec list` shows of a function: its variants' formulas. */
#ifndef ACTPREC_LIST_LISTING_H
#define ACTPREC_LIST_LISTING_H

#include "numerics/catalog/function.h"

struct listed_variant {
    const char *name;
    char *value, *grad; /* a gated unit's are whole; `grad` is "auto" where it is autograd's */
};

struct listed_function {
    const struct function *function;
    const char *aliases; /* space-separated */
    struct listed_variant variants[MAX_VARIANTS];
    size_t variant_count;
};

struct listed_function listed_function_for(const struct function *function);
void listed_function_free(struct listed_function *listed);

#endif
