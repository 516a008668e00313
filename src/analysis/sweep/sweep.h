/* A sweep: from the options as text, to rows, to their figures. */
#ifndef ACTPREC_ANALYSIS_SWEEP_SWEEP_H
#define ACTPREC_ANALYSIS_SWEEP_SWEEP_H

#include "analysis/sweep/row.h"
#include "base/parallel.h"
#include "external/source.h"

enum setting {
    SETTING_FN,
    SETTING_DEF,
    SETTING_UP,
    SETTING_FMT,
    SETTING_IN,
    SETTING_ORDER,
    SETTING_COMPUTE,
    SETTING_IMPL,
    SETTING_GRAD_IMPL,
    SETTING_RANGE,
    SETTING_DIST,
    SETTING_RISK,
    SETTING_ATOL,
    SETTING_SAMPLES,
    SETTING_SEED,
    SETTING_ENGINE,
    /* The rest leave the figures of the whole sweep as they are. */
    SETTING_THREADS,
    SETTING_SHARD,
    SETTING_COUNT
};

/* The long options' names. */
extern const char *const setting_names[SETTING_COUNT];

/* Everything in it is borrowed, and must outlive the sweep. */
struct request {
    const char *text[SETTING_COUNT];   /* NULL for the default */
    bool one_row;                      /* value and native are the defaults, and several rows are refused */
    struct source *source;             /* replaces the emulation */
    const struct histogram *histogram; /* replaces the inputs and their distribution; needs --in */
    const char *data_name;             /* what the histogram was taken of */
    struct progress *progress;
};

struct sweep {
    struct request request;
    struct function_list functions;
    struct distribution distribution;
    bool ranged, all_variants;
    double lo, hi; /* of --range */
    double risk;
    double atol; /* negative for none */
    uint64_t seed;
    size_t threads;
    uint64_t shard, shard_count; /* from 1; 0 if this is no shard */
    enum engine engine;
    const struct lanes *lanes;

    struct piece_caches *caches;
    struct inputs **inputs;
    size_t inputs_count;
    struct row *rows;
    size_t row_count;
};

/* Checks every option and lays out the rows. Free the sweep on failure too. It must not move afterwards. */
bool sweep_prepare(const struct request *request, struct sweep *sweep, struct error *error);
bool sweep_run(struct sweep *sweep, struct error *error);
void sweep_free(struct sweep *sweep);

/* The distribution's name, or the data's. */
const char *sweep_distribution_name(const struct sweep *sweep);

/* "LO:HI" */
bool range_parse(const char *text, double *lo, double *hi, struct error *error);
/* NULL means every core. */
bool threads_parse(const char *text, size_t *threads, struct error *error);

/* Calls `visit` with each block of a one-input row's results, in order, until it returns false. */
typedef bool block_visitor(void *context, const struct block *block);
bool sweep_visit(const struct sweep *sweep, const struct row *row, block_visitor *visit, void *context,
                 struct error *error);

/* The stages of sweep_run, for shards: tell the progress of the work; then run each row, which need not be among the
 * sweep's own. A shard's row is left with its segments, and row_conclude folds those into the figures. */
void sweep_announce(const struct sweep *sweep);
bool row_run(const struct sweep *sweep, struct row *row, struct error *error);
void row_conclude(const struct sweep *sweep, struct row *row);

enum { MAX_SHARDS = 1000000 };

/* Neighbouring segments cost about the same, so dealing them out in turn evens the shards. */
static inline bool sweep_takes(const struct sweep *sweep, size_t segment)
{
    return !sweep->shard || segment % sweep->shard_count == sweep->shard - 1;
}

#endif
