/* One thread's engine for one row: y and r for blocks of inputs, by the fast path or the plain one. */
#ifndef ACTPREC_SWEEP_ENGINE_WORKER_H
#define ACTPREC_SWEEP_ENGINE_WORKER_H

#include "numerics/reference/fast_reference.h"
#include "sweep/shortcuts/proofs.h"

enum engine { ENGINE_FAST, ENGINE_MPFR };

/* What a row's workers share. */
struct row_job {
    enum engine engine;
    const struct lanes *lanes;
    const struct format *in, *out;
    const struct program *program; /* NULL if y is the correct result, or comes from outside */
    struct piece_cache *reference;
    enum input ranging; /* the last input */
};

struct block {
    size_t n;
    const double *x, *y;
    const double *r, *rest; /* as in struct exact_result */
};

struct worker;

struct worker *worker_new(const struct row_job *job);
void worker_free(struct worker *worker);

/* Sets the inputs before the ranging one. */
void worker_fix(struct worker *worker, const double input[INPUT_COUNT]);
/* Prepares for blocks within [lo, hi], whose ends have the same sign. Returns whether r is undefined on all of it, or
 * else whether it is a flat run (see shortcuts.h), unless y comes from outside. */
bool worker_plan(struct worker *worker, double lo, double hi);
/* After a plan that found a flat run of n measured inputs: the mean of y - r. */
double worker_mean_difference(const struct worker *worker, uint64_t n);
/* After any plan, for n evenly spaced inputs from its lo to its hi: as estimator_for. */
bool worker_estimator(const struct worker *worker, size_t n, struct estimator *estimator, struct bounds *r);
/* The k for which doubling any x in [lo, hi] multiplies both y and r by 2^k, so that their distance in ULP repeats; NaN
 * if there is none. Not for y from outside. Plan afresh after it. */
double worker_degree(struct worker *worker, double lo, double hi);
/* For a job that is odd (see symmetry.h), so that r has degree 1: whether y has too. Plan afresh after it as well. */
bool worker_is_proportional(struct worker *worker, double lo, double hi);

/* At most BLOCK inputs in increasing order, in an array with the slack that the loops need. `outside` holds a real
 * kernel's results, or is NULL. The block lasts until the next call. */
struct block worker_run(struct worker *worker, const double *x, const float *outside, size_t n);
/* Only its y, if the plan has an estimator, and y is emulated or comes from outside. */
const double *worker_results(struct worker *worker, const double *x, const float *outside, size_t n);
/* A block of one point, on MPFR and with no plan. For an input that is not finite, r is NaN. */
struct block worker_run_point(struct worker *worker, const double input[INPUT_COUNT], const float *outside);

#endif
