/* A sweep's findings in words, merged where they say the same. */
#ifndef ACTPREC_SWEEP_WORDS_TOLD_H
#define ACTPREC_SWEEP_WORDS_TOLD_H

#include "sweep/words/sentences.h"

struct told_finding {
    const struct row_finding *worst; /* of those that it stands for */
    char *clause;
    const struct row **rows;
    size_t row_count;
    bool in_summary;
};

struct telling {
    const struct sweep *sweep;
    const struct row_findings *ranked;
    struct told_finding *items; /* worst first */
    size_t count;
};

/* The findings must outlive it. */
struct telling telling_of(const struct sweep *sweep, const struct row_findings *findings);
void telling_free(struct telling *telling);

static inline const struct function *told_function(const struct told_finding *told)
{
    return told->worst->row->spec->function;
}

/* The caller frees these. "the fp16 gradient with fp32 arithmetic"; and "In SCOPE, CLAUSE.", called remote if it is. */
char *told_scope(const struct sweep *sweep, const struct told_finding *told);
char *told_sentence(const struct sweep *sweep, const struct told_finding *told);

#endif
