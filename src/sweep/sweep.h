/* A sweep: from the options as text, to rows, to their figures. */
#ifndef ACTPREC_SWEEP_SWEEP_H
#define ACTPREC_SWEEP_SWEEP_H

#include "base/text.h"
#include "sweep/row.h"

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
    SETTING_APPROX,
    SETTING_PARAM,
    SETTING_INCOMING,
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
    const char *text[SETTING_COUNT];         /* NULL for the default */
    bool one_row;                            /* value and native are the defaults, and several rows are refused */
    struct source *source;                   /* replaces the emulation */
    const struct histogram *histogram;       /* replaces the inputs and their distribution; needs --in */
    const char *data_name;                   /* what the histogram was taken of */
    const char *python_source;               /* the FILE:NAME that --impl was read from */
    const struct distribution *distribution; /* replaces --dist */
    struct progress *progress;
};

enum breakdown { BREAKDOWN_NONE, BREAKDOWN_BINADES, BREAKDOWN_EQUAL_PARTS };

struct sweep {
    struct request request;
    struct function_list functions;
    struct distribution distribution;
    bool ranged, all_variants;
    double lo, hi; /* of --range */
    double risk;
    struct words remarks; /* sentences on how the code was read, for the summary */
    enum breakdown breakdown;
    struct run_options run;
    struct inputs **inputs;
    size_t inputs_count;

    /* One of each for every row. Gates and plots add to the details between preparing and running. */
    struct row_spec *specs;
    struct row_detail *details;
    struct row *rows;
    size_t row_count;
};

/* Checks every option and lays out the rows. Free the sweep on failure too. It must not move afterwards. */
bool sweep_prepare(const struct request *request, struct sweep *sweep, struct error *error);
bool sweep_run(struct sweep *sweep, struct error *error);
void sweep_free(struct sweep *sweep);

/* Frees the tables that make a sweep fast, and its rows' bands, so that thousands can wait their turn in a suite.
 * sweep_run makes the tables again. */
void sweep_shrink(struct sweep *sweep);

/* The stages of sweep_run: tell the progress how much work there is, then run each row. */
void sweep_announce(const struct sweep *sweep);
bool sweep_run_row(struct sweep *sweep, size_t index, struct error *error);

/* The distribution's name, or the data's. */
const char *sweep_distribution_name(const struct sweep *sweep);

/* Whether the result at an infinity or NaN is wrong, and --range, if there is one, reaches that input. */
bool misses_limit(const struct sweep *sweep, const struct row *row, const struct special *special);

/* "LO:HI" */
bool range_parse(const char *text, double *lo, double *hi, struct error *error);
/* NULL means every core. */
bool threads_parse(const char *text, size_t *threads, struct error *error);

#endif
