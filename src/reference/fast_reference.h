/* The fast reference: exact results for blocks of inputs, from pieces where their bounds decide and from MPFR where
 * they do not. Each thread has its own. */
#ifndef ACTPREC_REFERENCE_FAST_REFERENCE_H
#define ACTPREC_REFERENCE_FAST_REFERENCE_H

#include "exact/reference.h"
#include "reference/piece_cache.h"
#include "reference/product.h"

struct fast_reference {
    const struct lanes *lanes;
    const struct format *format; /* the results are certain for this one */
    struct piece_builder builder;
    struct cursor cursor;
    bool proportional;       /* the formula is the ranging input times something of the others */
    struct piece linear;     /* then this serves for a positive input, with a bound relative to it */
    bool level;              /* the formula does not depend on the ranging input, */
    struct truth constant;   /* and this is its value */
    struct product *product; /* it is a function of the ranging input times something of the others, */
    bool has_factor;         /* and that something is known */
    struct piece wide;       /* the piece that the last plan found for all of its range, or PIECE_NONE */
    double margin[LANE_ARRAY];
};

/* `cache` holds the formula. If it has several inputs, `ranging` is the one that blocks run along. */
struct fast_reference *fast_reference_new(struct piece_cache *cache, enum input ranging, const struct format *inputs,
                                          const struct format *format, const struct lanes *lanes);
void fast_reference_free(struct fast_reference *reference);

/* Sets the other inputs, if there are any. */
void fast_reference_fix(struct fast_reference *reference, const double input[INPUT_COUNT]);
/* Prepares for blocks within [lo, hi], whose ends have the same sign. Returns the one piece that covers it, or NULL.
 * Blocks may also be run with no plan. */
const struct piece *fast_reference_plan(struct fast_reference *reference, double lo, double hi);
/* Gives each input a struct truth. Inputs are in increasing order. */
void fast_reference_run(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest);

#endif
