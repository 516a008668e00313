/* The fast reference: exact results for blocks of inputs. Each input goes to the cheapest method that decides it: a
 * piece that serves many inputs, then ball arithmetic, then a shorter piece, then MPFR. Each thread has its own. */
#ifndef ACTPREC_NUMERICS_REFERENCE_FAST_REFERENCE_H
#define ACTPREC_NUMERICS_REFERENCE_FAST_REFERENCE_H

#include "numerics/exact/reference.h"
#include "numerics/reference/undecidable.h"
#include "numerics/vector/lanes.h"

struct fast_reference {
    double margin[LANE_ARRAY];
    /* The inputs of a block that are still undecided, their places in it, and what is found for them. */
    struct {
        double x[LANE_ARRAY], value[LANE_ARRAY], rest[LANE_ARRAY];
        size_t place[BLOCK], count;
    } left;
    const struct lanes *lanes;
    const struct format *format; /* the results are certain for this one */
    struct piece_builder builder;
    struct cursor cursor, long_cursor;
    struct piece planned;
    struct ball_evaluator *balls;
    struct ball_evaluator *wide_balls; /* with several inputs, for a whole block at once */
    struct undecidable_runs undecidable;
    bool proportional;   /* the formula is the ranging input times something of the others */
    struct piece linear; /* then this serves for a positive input, with a bound relative to it */
    struct {
        bool is_sought;
        struct piece linear;
    } near_zero[2];               /* otherwise these may serve tiny inputs: the positive, and the negative */
    bool level;                   /* the formula does not depend on the ranging input, */
    struct exact_result constant; /* and this is its value */
};

/* `cache` holds the formula. If it has several inputs, `ranging` is the one that blocks run along. */
struct fast_reference *fast_reference_new(struct piece_cache *cache, enum input ranging, const struct format *inputs,
                                          const struct format *format, const struct lanes *lanes);
void fast_reference_free(struct fast_reference *reference);

/* Sets the other inputs, if there are any. */
void fast_reference_fix(struct fast_reference *reference, const double input[INPUT_COUNT]);
/* The one piece that covers [lo, hi], whose ends have the same sign; NULL if there is none that serves enough inputs to
 * be worth building. It lasts until the next plan. */
const struct piece *fast_reference_plan(struct fast_reference *reference, double lo, double hi);
/* Gives each input an exact_result. There are at most BLOCK, in increasing order. */
void fast_reference_run(struct fast_reference *reference, const double *x, size_t n, double *value, double *rest);

#endif
