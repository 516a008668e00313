/* A sweep: from the options as text, to rows, to their figures. */
#ifndef ACTPREC_SWEEP_SWEEP_H
#define ACTPREC_SWEEP_SWEEP_H

#include "base/text.h"
#include "options/arguments.h"
#include "sweep/row.h"

/* Everything in it is borrowed, and must outlive the sweep. */
struct request {
    const char *text[OPTION_COUNT];          /* NULL for the default */
    bool one_row;                            /* value and native are the defaults, and several rows are refused */
    struct source *source;                   /* replaces the emulation */
    struct source *gradient_source;          /* does so for the derivative, and leaves `source` the value */
    const struct histogram *histogram;       /* replaces the inputs and their distribution; needs --in */
    const char *data_name;                   /* what the histogram was taken of */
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

/* The FILE:NAME that a row's formula was read from, or NULL. */
static inline const char *sweep_python_source(const struct sweep *sweep, enum order order)
{
    const struct request *const request = &sweep->request;
    if (order != ORDER_VALUE && request->text[OPTION_GRAD_SOURCE])
        return request->gradient_source ? NULL : request->text[OPTION_GRAD_SOURCE];
    return request->source ? NULL : request->text[OPTION_SOURCE];
}

/* One of the real kernels that it measures, or NULL. */
static inline const struct source *sweep_kernel(const struct sweep *sweep)
{
    return sweep->request.source ? sweep->request.source : sweep->request.gradient_source;
}

/* The distribution's name, or the data's. */
const char *sweep_distribution_name(const struct sweep *sweep);

/* Whether --range, if there is one, reaches an infinity or NaN. */
bool sweep_reaches(const struct sweep *sweep, double special);
/* Whether it does, and the result there is wrong. */
bool misses_limit(const struct sweep *sweep, const struct row *row, const struct special *special);

/* Whether the user said how likely each input is. Otherwise the default distribution ranks and excuses nothing. */
static inline bool sweep_is_weighed(const struct sweep *sweep)
{
    return sweep->request.text[OPTION_DIST] || sweep->request.histogram || sweep->request.distribution;
}

#endif
