/* Results that come from outside the emulation: a real kernel, a command or a file. */
#ifndef ACTPREC_KERNELS_SOURCE_H
#define ACTPREC_KERNELS_SOURCE_H

#include "base/error.h"
#include "numerics/format/format.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_BATCH = 1 << 20 };

/* The inputs that a row will ask for, in numbered batches of at most MAX_BATCH. `fill` returns how many it gave, and
 * may be called from any thread. For a source that takes pairs, input i is x[2*i] and its u is x[2*i + 1]. */
struct batches {
    size_t count;
    size_t (*fill)(const void *context, size_t batch, float *x);
    const void *context;
    const struct format *in, *out;
    uint64_t inputs; /* of the whole row */
    /* The exact result, as an exact_result's value, or NaN if there is none. It is slow. */
    double (*exact)(const void *context, const float *input);
    /* The value that was stored for each input of a batch, for a source that takes it. Called as `fetch` is. */
    bool (*stored)(const void *context, size_t thread, size_t batch, const float *x, float *y, size_t n,
                   struct error *error);
};

/* Room for a batch's inputs and its results. */
struct batch_room {
    float *x, *y;
};

struct source {
    char *description;
    /* Before any work, to refuse formats that it cannot serve. May be NULL, as may `begin` and `end`. */
    bool (*accepts)(struct source *source, const struct format *in, const struct format *out, struct error *error);
    bool (*begin)(struct source *source, const struct batches *batches, size_t threads, struct error *error);
    /* Once it has begun, it may put memory of its own in the place of a thread's, which saves copying. The kernel may
     * overwrite such an x. May be NULL. */
    void (*lend)(struct source *source, size_t thread, struct batch_room *room);
    /* Called once for each batch. Batches are started in order, by up to `threads` threads at once. */
    bool (*fetch)(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error);
    /* `complete` says that every batch was fetched; if not, this only cleans up. */
    bool (*end)(struct source *source, bool complete, struct error *error);
    void (*destroy)(struct source *source);
    bool takes_pairs;              /* it computes f(x, u), and serves only rows of two inputs */
    bool takes_stored;             /* it is a backward pass that reads the value */
    bool takes_either;             /* the first row settles `takes_pairs` */
    atomic_bool varies;            /* it has given two different results, */
    _Atomic uint64_t first_result; /* or else only the float with these bits, with bit 32 set once there is one */
    const char *note;              /* what a report must say about these results; may be NULL */
};

/* Refuses a function with more or fewer inputs than the source takes. */
bool source_check_inputs(struct source *source, const char *function, int input_count, struct error *error);

/* Keeps `varies` up to date. */
void source_observe(struct source *source, const float *y, size_t n);

/* How many floats make one input. */
static inline size_t source_arity(const struct source *source)
{
    return source->takes_pairs ? 2 : 1;
}

#endif
