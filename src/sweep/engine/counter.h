/* Fills a tally from results that arrive in order of position. A block whose inputs all fall in the same classes is
 * summed by a vector loop; any other is judged input by input. */
#ifndef ACTPREC_SWEEP_ENGINE_COUNTER_H
#define ACTPREC_SWEEP_ENGINE_COUNTER_H

#include "sweep/engine/inputs.h"
#include "sweep/engine/tally.h"
#include "sweep/engine/worker.h"

#include <stdalign.h>

enum { MARK_COUNT = 2 * CLASS_COUNT + 1 };

/* Inputs that overflow: a span of the ranging input, with the earlier inputs at one position each. */
struct strip {
    uint32_t position[INPUT_COUNT - 1];
    uint32_t first, last;
};

struct strips {
    struct strip *items;
    size_t count;
};

/* Start it with counter_start, then set `tally`; with several inputs, also the fields up to `strips`. */
struct counter {
    alignas(64) double ulps[LANE_ARRAY]; /* a vector that straddles two lines of the cache is slow to store */
    struct tally *tally;
    double input[INPUT_COUNT];          /* the inputs before the ranging one, */
    uint64_t position[INPUT_COUNT - 1]; /* their positions, */
    double weight;                      /* and the product of their weights */
    struct strips *strips;              /* collects the overflows, if given */

    const struct row_job *job;
    const struct inputs *inputs;
    struct rounder rounder;
    double atol; /* negative for none */
    struct span expected;
    double even_weight; /* of each input there, or NaN */
    unsigned marks;     /* the classes and the like whose runs are open */
    uint64_t run_start[MARK_COUNT], next;
};

void counter_start(struct counter *counter, const struct row_job *job, const struct inputs *inputs, double atol);
/* Optional, before the blocks of a span within one binade: weighs them all at once if it can. */
void counter_expect(struct counter *counter, struct span span);
void counter_add_block(struct counter *counter, uint64_t first, const struct block *block);
/* Adds a span whose inputs are all classified so, and have that mean error. It sets no peak. */
void counter_add_alike(struct counter *counter, struct span span, const struct classification *classified);
/* What is known of a block whose errors were estimated. */
struct estimated {
    double doubt;    /* of each error */
    struct bounds y; /* every y is within these */
    double r;        /* every r is in its zone */
    bool excused;
};

/* Adds a block of measured inputs whose errors were estimated into `ulps`. It sets no peak either. */
void counter_add_estimate(struct counter *counter, struct span span, const double *y, const struct estimate *sums,
                          const struct estimated *known);

/* These only look for peaks, and take inputs in any order. Every input of the block is measured, in one spacing. */
void counter_offer(struct counter *counter, const struct classification *classified, double x, double y);
void counter_offer_block(struct counter *counter, const struct block *block);
/* Whether an input with these errors could be a peak. */
bool counter_may_peak(const struct counter *counter, double ulps, double abs_error);

/* Ends the open runs. The next input need not follow the last. */
void counter_finish(struct counter *counter);

/* Whether two inputs add the same to every count, and exceed the same levels. */
bool counter_agree(const struct counter *counter, const struct classification *a, const struct classification *b);

static inline struct classification classify_lane(const struct format *format, const struct block *block, size_t i)
{
    return classify(format, block->y[i], (struct exact_result){block->r[i], block->rest[i]});
}

#endif
