/* What `actprec list` shows of a function: its variants' formulas, and one variant compiled for printing as code. */
#ifndef ACTPREC_LIST_LISTING_H
#define ACTPREC_LIST_LISTING_H

#include "numerics/catalog/function.h"
#include "numerics/emulation/program.h"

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

/* A variant's steps under `--compute fp32`, with results in fp32. */
struct routines {
    const struct function *function;
    int input_count;
    struct program value, gradient[INPUT_COUNT];
};

/* Stands for the inputs' format where only the running code knows it. It is neither wider nor narrower than fp16 and
 * bf16, so no conversion to or from it is left out. */
struct format caller_format(void);

/* `impl` and `grad_impl` are as the options take them, or NULL. Free the routines on failure too. */
bool routines_compile(const struct function *function, const char *impl, const char *grad_impl, const struct format *in,
                      struct piece_caches *caches, struct routines *routines, struct error *error);
void routines_free(struct routines *routines);

#endif
