/* The activations that actprec knows, each one row. */
#ifndef ACTPREC_NUMERICS_CATALOG_CATALOG_H
#define ACTPREC_NUMERICS_CATALOG_CATALOG_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PARAMETERS = 4, MAX_VARIANTS = 6 };

/* `--fn all` is this many rows from the top. That list never grows, or stored baselines would fail. */
enum { FUNCTIONS_IN_ALL = 20 };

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
    bool quadratic;  /* it grows as x^2 for x > 0 */
    bool oscillates; /* it or a derivative is not monotonic far from zero, as every other row's are */
};

extern const struct activation catalog[];
extern const size_t catalog_size;

/* By its name, an alias, or PyTorch's or transformers' class name. NULL if there is none. */
const struct activation *catalog_find(const char *name);
/* The value that this name gives the first parameter, as "prelu" does; NULL for the default. */
const char *catalog_preset(const char *name);
/* A sentence that a report owes to someone who asked for the function by this name; or NULL. */
const char *catalog_remark(const char *name);

#endif
