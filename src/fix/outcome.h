/* One order's formula, swept and judged against the budget, before and after its repair. */
#ifndef ACTPREC_FIX_OUTCOME_H
#define ACTPREC_FIX_OUTCOME_H

#include "fix/search/search.h"
#include "sweep/gate/verdict.h"

/* It must not move once it is measured. */
struct judged_formula {
    struct sweep sweep; /* of one row */
    struct check check;
    struct verdict verdict;
    bool is_nan_at_infinity, meets_budget;
    size_t operations;
};

struct outcome {
    struct judged_formula before, repaired;
    struct repair repair; /* empty if the original is kept */
};

static inline const struct judged_formula *outcome_result(const struct outcome *outcome)
{
    return outcome->repair.formula ? &outcome->repaired : &outcome->before;
}

/* A zeroed one is ready. */
struct fix {
    struct outcome outcomes[2]; /* the value's comes first, if it is asked for */
    size_t count;
    double max_ulp;
};

/* `text` holds the options, and must outlive the fix. Free it on failure too. */
bool fix_run(struct fix *fix, const char *const text[OPTION_COUNT], struct progress *progress, struct error *error);
void fix_free(struct fix *fix);

bool fix_meets_budget(const struct fix *fix);

#endif
