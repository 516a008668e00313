/* One thread's way through the segments of a row. */
#ifndef ACTPREC_SWEEP_ENGINE_WALK_H
#define ACTPREC_SWEEP_ENGINE_WALK_H

#include "sweep/engine/reversals.h"
#include "sweep/engine/run.h"

enum { MOST_ESTIMATED = 64 * BLOCK };

struct walker {
    double x[LANE_ARRAY];
    struct counter counter;
    const struct run_options *options;
    const struct row_spec *spec;
    const struct row_job *job;
    struct worker *worker;
    bool counts_reversals;
    bool proportional; /* to the last of several inputs, but for rounding */
    bool mirrors;      /* it is odd in that input, whose positive values weigh as the negative ones do */
    struct reversal_finder finder;
    struct pattern *patterns;   /* see repeat.c */
    struct batch_room own_room; /* for a real kernel, unless it lends its own */
    const float *batch_y;       /* its results for the segment */
    const float *outside;       /* its results from position `outside_first` on */
    uint64_t outside_first;
};

struct walker *walker_new(const struct row_spec *spec, const struct run_options *options, const struct row_job *job);
void walker_free(struct walker *walker);

/* Counts a span of the ranging input that has one sign, and lies in one binade if the inputs are dense. `outside` holds
 * a real kernel's results for it, or is NULL. */
void walk_span(struct walker *walker, struct span span, const float *outside);
/* For several inputs: counts all the pairs or triples of a segment, or draws its samples. A real kernel's results for
 * them are in `batch_y`. */
void walk_tuples(struct walker *walker, const struct row_detail *detail, struct segment *segment);
void walk_samples(struct walker *walker, struct segment *segment);
/* Writes a segment's pairs in the order in which those two take them, and returns how many there are. */
size_t list_pairs(const struct row_spec *spec, uint64_t seed, struct span segment, float *pairs);

/* The rest is shared by the ways of counting part of a span. */

struct probe {
    struct evaluation point;
    struct classification classified;
};

/* As worker_plan. */
bool walk_plan(struct walker *walker, struct span span);
/* These serve within the last plan, and count nothing. */
const double *walk_inputs(struct walker *walker, uint64_t first, size_t n);
const float *walk_outside(const struct walker *walker, uint64_t position);
struct block walk_block(struct walker *walker, uint64_t first, size_t n);
struct probe walk_probe(struct walker *walker, uint64_t position);
/* Looks for a reversal between the last input counted and the run with these ends. */
void walk_follow(struct walker *walker, struct evaluation first, struct evaluation last);

/* Counts dense inputs that leave out their binade's ends, by the quickest way that holds. */
void walk_inside(struct walker *walker, struct span span);
/* Counts a planned span by the exact r of every input. */
void walk_blocks(struct walker *walker, struct span span);
/* Counts a planned span of at most MOST_ESTIMATED dense inputs against one polynomial; false if there is none. */
bool walk_estimated(struct walker *walker, struct span span);
/* Counts all but the ends of a segment whose errors repeat those of a lower one; false if they do not. It leaves no
 * plan. */
bool walk_repeated(struct walker *walker, struct span segment);
/* Counts a span of kept inputs of one sign, for a walker that is `proportional`. */
void walk_proportional(struct walker *walker, struct span span);

#endif
