/* The activations that actprec knows, each one row. */
#ifndef ACTPREC_CATALOG_CATALOG_H
#define ACTPREC_CATALOG_CATALOG_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PARAMETERS = 3, MAX_VARIANTS = 6 };

enum parameter_domain { ANY_VALUE, NOT_NEGATIVE, POSITIVE };

struct parameter {
    const char *name, *value;
    enum parameter_domain domain;
};

/* One way of writing the function. Without `grad`, the gradient is autograd's. */
struct variant {
    const char *name, *value, *grad;
};

struct activation {
    const char *name, *aliases; /* space-separated */
    struct parameter parameters[MAX_PARAMETERS];
    const char *definition;
    /* The same function without cancellation, for the reference, where the definition has too much. */
    const char *conditioned;
    struct variant variants[MAX_VARIANTS]; /* "common" and "stable" come first */
    /* For a gated unit, the activation that is multiplied by u. That row supplies the formulas. */
    const char *gate;
    bool quadratic; /* it grows as x^2 for x > 0 */
};

extern const struct activation catalog[];
extern const size_t catalog_size;

const struct activation *catalog_find(const char *name);

#endif
