/* One thread's way through the segments of a row. */
#ifndef ACTPREC_ANALYSIS_SWEEP_WALK_H
#define ACTPREC_ANALYSIS_SWEEP_WALK_H

#include "analysis/sweep/run.h"

struct walker {
    double x[LANE_ARRAY];
    const struct run_options *options;
    const struct row_spec *spec;
    const struct job *job;
    struct worker *worker;
    struct counter counter;
    float *batch_x, *batch_y; /* for a real kernel */
};

struct walker *walker_new(const struct row_spec *spec, const struct run_options *options, const struct job *job);
void walker_free(struct walker *walker);

/* Counts a span of the ranging input that has one sign, and lies in one binade unless the inputs' values are kept.
 * `outside` holds a real kernel's results for it, or is NULL. */
void walk_span(struct walker *walker, struct span span, const float *outside);
/* For several inputs: counts all the pairs or triples of a segment, or draws its samples. */
void walk_tuples(struct walker *walker, const struct row_detail *detail, struct segment *segment);
void walk_samples(struct walker *walker, struct segment *segment);

#endif
