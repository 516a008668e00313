/* What a repair must give at each input of one row, and the sample of those inputs that guides the search. */
#ifndef ACTPREC_FIX_TARGET_H
#define ACTPREC_FIX_TARGET_H

#include "sweep/sweep.h"

enum { MOST_SAMPLES = 576 };

/* How badly a result misses: 0 within the budget, then one more for each doubling of the error. */
typedef uint8_t grade;
enum { GRADE_FAR_OFF = 20, GRADE_SPURIOUS };

enum demand_kind { DEMAND_NOTHING, DEMAND_VALUE, DEMAND_OVERFLOW };

struct demand {
    enum demand_kind kind;
    double r, rest; /* as in struct exact_result */
    double spacing;
    double original; /* what the row's own formula gives */
};

struct target {
    const struct row_spec *spec;
    double max_ulp, atol;
    /* In increasing order, with the infinities that the row reaches. */
    size_t count;
    double *x;
    struct demand *demands;
    size_t samples[MOST_SAMPLES], sample_count; /* places among those, in order */
    uint16_t *samples_before;                   /* for each place, and for the end */
};

/* For a row that has been run. Free the target on failure too. */
bool target_open(struct target *target, const struct sweep *sweep, const struct row *row, double max_ulp,
                 struct error *error);
void target_free(struct target *target);

/* Whether a NaN at this infinite input is a fault. A limit that is not known is taken to exist, unless the function has
 * a sine or a cosine. */
bool needs_a_result(const struct sweep *sweep, const struct row *row, const struct special *special);

/* `slack` is added to the budget. */
grade target_grade(const struct target *target, size_t place, double y, double slack);

/* The first place whose x is not below this. */
size_t target_place(const struct target *target, double x);

#endif
