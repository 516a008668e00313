/* Runs a row: cuts its inputs into segments, spreads those over the threads, and tallies each. */
#ifndef ACTPREC_SWEEP_ENGINE_RUN_H
#define ACTPREC_SWEEP_ENGINE_RUN_H

#include "base/parallel.h"
#include "kernels/source.h"
#include "sweep/engine/counter.h"
#include "sweep/engine/spec.h"

enum { MAX_SHARDS = 1000000 };

/* What all the rows of a sweep are run with. */
struct run_options {
    enum engine engine;
    const struct lanes *lanes;
    size_t threads;
    struct progress *progress;
    struct piece_caches *caches;
    double atol;    /* negative for none */
    bool reversals; /* count them for fp32 inputs too, which is slower */
    uint64_t seed;
    uint64_t shard, shard_count; /* from 1; 0 if this is no shard */
};

struct cell {
    float max_ulp;    /* negative if nothing in it was measured */
    unsigned classes; /* a bit for each class that occurs in it */
};

/* One task's part of the work. How a row is cut into these depends on nothing but its spec and its detail. */
struct segment {
    struct span span; /* of x; or of sample numbers, in a sampled row */
    struct tally tally;
    struct strips strips;
    struct cell *cells;
};

/* What a run leaves: its own segments, in order. A zeroed one is empty. */
struct segments {
    struct segment *items;
    size_t count;
    double special_y[SPECIAL_INPUTS]; /* the results at row_special_inputs */
};

void segments_free(struct segments *segments);
/* For all of a row's segments, once: adds the reversals between them, and places peaks too faint for the fast engine.
 */
void segments_join(struct segments *segments, const struct row_spec *spec);

/* How far running the whole row advances the progress. */
uint64_t row_work(const struct row_spec *spec);
/* Free the segments on failure too. */
bool row_run(const struct row_spec *spec, const struct row_detail *detail, const struct run_options *options,
             struct segments *segments, struct error *error);

/* Calls `visit` with each block of a one-input row's results, in order, until it returns false. */
typedef bool block_visitor(void *context, const struct block *block);
bool row_visit(const struct row_spec *spec, const struct run_options *options, block_visitor *visit, void *context,
               struct error *error);

#endif
