/* One thread's engine for one row: y and r for blocks of inputs, by the fast path or the plain one. */
#ifndef ACTPREC_ENGINE_WORKER_H
#define ACTPREC_ENGINE_WORKER_H

#include "emulation/emulator.h"
#include "reference/fast_reference.h"

enum engine { ENGINE_FAST, ENGINE_MPFR };

/* What a row's workers share. */
struct job {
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
    const double *r, *rest; /* as in struct truth */
};

struct worker;

struct worker *worker_new(const struct job *job);
void worker_free(struct worker *worker);

/* Sets the inputs before the ranging one. */
void worker_fix(struct worker *worker, const double input[INPUT_COUNT]);
/* Prepares for blocks within [lo, hi], whose ends have the same sign. Returns whether the range is flat: every input
 * between two that are judged alike is judged so too, and |y - r| is, to 2^-23 ULP, a monotonic cubic in x. */
bool worker_plan(struct worker *worker, double lo, double hi);
/* At most BLOCK inputs in increasing order, in an array with the slack that the loops need. `outside` holds a real
 * kernel's results, or is NULL. The block lasts until the next call. */
struct block worker_run(struct worker *worker, const double *x, const float *outside, size_t n);
/* The same for one point, on MPFR and with no plan. For an input that is not finite, r is NaN. */
struct block worker_run_point(struct worker *worker, const double input[INPUT_COUNT], const float *outside);

#endif
