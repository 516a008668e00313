/* The fast reference: exact results for blocks of inputs, from pieces where their bounds decide and from MPFR where
 * they do not. One oracle belongs to one thread. */
#ifndef ACTPREC_ENGINE_ORACLE_H
#define ACTPREC_ENGINE_ORACLE_H

#include "engine/product.h"
#include "engine/table.h"
#include "exact/reference.h"

struct oracle {
    const struct lanes *lanes;
    const struct format *format; /* the results are certain for this one */
    struct piece_builder builder;
    struct cursor cursor;
    bool proportional;       /* the formula is the ranging input times something of the others */
    struct piece line;       /* then this serves for a positive input, with a bound relative to it */
    bool level;              /* the formula does not depend on the ranging input, */
    struct truth constant;   /* and this is its value */
    struct product *product; /* it is a function of the ranging input times something of the others, */
    bool has_factor;         /* and that something is known */
    struct piece wide;       /* the piece that the last plan found for all of its range, or PIECE_NONE */
    double margin[LANE_ARRAY];
};

/* `table` holds the formula. If it has several inputs, `ranging` is the one that blocks run along. */
struct oracle *oracle_new(struct table *table, enum input ranging, const struct format *inputs,
                          const struct format *format, const struct lanes *lanes);
void oracle_free(struct oracle *oracle);

/* Sets the other inputs, if there are any. */
void oracle_fix(struct oracle *oracle, const double input[INPUT_COUNT]);
/* Prepares for blocks within [lo, hi], whose ends have the same sign. Returns the one piece that covers it, or NULL.
 * Blocks may also be run with no plan. */
const struct piece *oracle_plan(struct oracle *oracle, double lo, double hi);
/* Gives each input a struct truth. Inputs are in increasing order. */
void oracle_run(struct oracle *oracle, const double *x, size_t n, double *value, double *rest);

#endif
